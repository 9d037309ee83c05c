// One web host's sites into two indexers on PostgreSQL and OpenSearch, of which one is killed midway.
// Run: npm run build && npx tsx test/bench/cluster.ts [--sites 200] [--pages 200000]
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { control } from '../../contexts/cli/control-client.ts';
import type { SiteStatus } from '../../contexts/indexer/reports.ts';
import { Dice } from '../simulation/dice.ts';
import { differences } from './cluster/comparison.ts';
import { GeneratedSite, MARKER, wordsBy } from './cluster/generated-sites.ts';
import { Rig, type Server, sum } from './cluster/rig.ts';

const SEARCH_PAUSE_MS = 200;
const SEARCHES_AFTERWARDS = 500;
const POLL_MS = 500;
const REPORT_MS = 10_000;
const STALL_MS = 180_000;

const { values } = parseArgs({
  options: { sites: { type: 'string', default: '200' }, pages: { type: 'string', default: '200000' } },
});
const [siteCount, pageCount] = [Number(values.sites), Number(values.pages)];
const siteSize = pageCount / siteCount;
if (!(Number.isInteger(siteCount) && siteCount > 1 && Number.isInteger(siteSize) && siteSize > 0))
  throw new Error('--sites must be a whole number above 1, and --pages a multiple of it.');

const sites = Array.from({ length: siteCount }, (_, number) => new GeneratedSite(number, siteSize));
const rig = new Rig();
const dice = new Dice(-1);
const secondsSince = (time: number): number => (performance.now() - time) / 1000;
const statusOf = (some?: SiteStatus[]): Promise<SiteStatus[]> =>
  control(rig.members[0].folder, 'status', { sites: some?.map(({ site }) => site) });

/** Times searches, one after another: for one word, for two, for a phrase, and for one without another. */
async function timeSearches(goesOn: (turn: number) => boolean, pauseMs: number): Promise<string> {
  const word = (): string => wordsBy(dice, 1);
  const kinds = [word, () => wordsBy(dice, 2), () => `"${wordsBy(dice, 2)}"`, () => `${word()} -${word()}`];
  const times: number[] = [];
  let failures = 0;
  for (let turn = 0; goesOn(turn); turn++) {
    const began = performance.now();
    if (!(await rig.search({ q: dice.pick(kinds)() }, turn))) failures++;
    times.push(performance.now() - began);
    await sleep(pauseMs);
  }
  times.sort((a, b) => a - b);
  const [p50, p95] = [0.5, 0.95].map((share) => times[Math.ceil(share * times.length) - 1].toFixed(0));
  return `p50 ${p50} ms, p95 ${p95} ms (${times.length} searches, of which ${failures} failed)`;
}

/** Resolves, to their number, when search shows so many pages. */
async function untilShown(wanted: number): Promise<number> {
  let [shown, grewAt, reportedAt] = [0, performance.now(), performance.now()];
  for (; ; await sleep(POLL_MS)) {
    const total = (await rig.search({ q: MARKER, limit: '1' }))?.total ?? 0;
    if (total >= wanted) return total;
    const now = performance.now();
    if (total > shown) [shown, grewAt] = [total, now];
    if (now - grewAt > STALL_MS) throw new Error(`Search has stayed at ${shown} pages.`);
    if (now - reportedAt < REPORT_MS) continue;
    console.error(`Search shows ${shown} pages.`);
    reportedAt = now;
  }
}

/** Kills the member that holds most sites, and waits until the other has gone on with them. */
async function takeOver(): Promise<{ orphans: SiteStatus[]; report: string }> {
  const before = await statusOf();
  const isHeldBy = ({ port }: Server, { member }: SiteStatus): boolean =>
    member !== undefined && new URL(member).port === String(port);
  const heldBy = (member: Server): SiteStatus[] => before.filter((status) => isHeldBy(member, status));
  const [victim, heir] = rig.members.toSorted((a, b) => heldBy(b).length - heldBy(a).length);
  const orphans = heldBy(victim);
  const killedAt = performance.now();
  await rig.kill(victim);

  const timeUntil = async (isSo: () => Promise<boolean>): Promise<number> => {
    while (!(await isSo())) {
      if (performance.now() - killedAt > STALL_MS) throw new Error(`The sites of ${victim.name} were not taken over.`);
      await sleep(POLL_MS);
    }
    return secondsSince(killedAt);
  };
  const records = await Promise.all(orphans.map(({ site }) => rig.repository.site(site)));
  const unfinished = records.flatMap((record) => (record && record.pages < siteSize ? record : []));
  const haveGoneOn = async (): Promise<boolean> => {
    const bytes = new Map((await rig.repository.watches()).map((state) => [state.watch.site, state.bytesReceived]));
    return unfinished.every(({ watch, bytesReceived }) => (bytes.get(watch.site) ?? 0) > bytesReceived);
  };
  const [held, resumed] = await Promise.all([
    timeUntil(async () => (await statusOf(orphans)).every((status) => isHeldBy(heir, status))),
    timeUntil(haveGoneOn),
  ]);
  const report =
    `${victim.name} had ${orphans.length} sites. All had a live holder after ${held.toFixed(1)} s, ` +
    `and each of the ${unfinished.length} unfinished ones had had a digest applied after ${resumed.toFixed(1)} s`;
  return { orphans, report };
}

async function load(): Promise<{ seconds: number; shownAtKill: number } & Awaited<ReturnType<typeof takeOver>>> {
  const began = performance.now();
  const orders = { sites: sites.map(({ url }) => url), via: `atp://127.0.0.1:${rig.host.port}` };
  const refused = (await control(rig.members[0].folder, 'watch', orders)).find(({ error }) => error);
  if (refused) throw new Error(`${refused.site}: ${refused.error}`);
  const shownAtKill = await untilShown(pageCount / 2);
  const [outcome, seconds] = await Promise.all([takeOver(), untilShown(pageCount).then(() => secondsSince(began))]);
  return { seconds, shownAtKill, ...outcome };
}

/** The sites are alike, so what the dead member's have cost beyond the others was sent twice. */
async function describeTraffic(orphans: SiteStatus[]): Promise<string> {
  const [all, taken] = [await statusOf(), await statusOf(orphans)];
  const [bytes, takenBytes] = [all, taken].map((some) => sum(some.map(({ bytesReceived }) => bytesReceived)));
  const bytesPerPage = (bytes - takenBytes) / (all.length - taken.length) / siteSize;
  const twice = Math.max(0, Math.round(takenBytes / bytesPerPage - taken.length * siteSize));
  const replaced = taken.filter(({ agletId }) => !orphans.some((before) => before.agletId === agletId));
  return (
    `${(bytes / 1e6).toFixed(1)} MB, ${(bytes / pageCount).toFixed(0)} bytes a page; ` +
    `an estimated ${twice} pages sent twice; ${replaced.length} detectors replaced`
  );
}

async function describeSizes(): Promise<string> {
  const database = Number(await rig.ask('pg_database_size(current_database())'));
  await fetch(`${rig.searchUrl}/_flush`, { method: 'POST' });
  const stats = await (await fetch(`${rig.searchUrl}/_stats/store`)).json();
  const index = (stats as { _all: { primaries: { store: { size_in_bytes: number } } } })._all.primaries.store;
  const each = (bytes: number): string => (bytes / pageCount).toFixed(0);
  return `${each(database)} bytes in PostgreSQL, ${each(index.size_in_bytes)} in OpenSearch`;
}

async function measure(): Promise<void> {
  const cpuBefore = rig.cpuSeconds();
  let isLoading = true;
  const loading = load().finally(() => {
    isLoading = false;
  });
  const [{ seconds, shownAtKill, orphans, report }, during] = await Promise.all([
    loading,
    timeSearches(() => isLoading, SEARCH_PAUSE_MS),
  ]);
  const cpu = Object.entries(rig.cpuSeconds()).map(([name, used]) => `${name} ${(used - cpuBefore[name]).toFixed(1)}`);

  const rate = (pageCount / seconds).toFixed(0);
  console.log(`${pageCount} pages of ${siteCount} sites in ${seconds.toFixed(0)} s: ${rate} pages/s (goal: 500)`);
  console.log(`Take-over at ${shownAtKill} pages (goal: 30 s): ${report}`);
  console.log(`CPU seconds: ${cpu.join(', ')}`);
  console.log(`Search during the load: ${during}`);
  console.log(
    `Search after it (goal: p95 under 100 ms): ${await timeSearches((turn) => turn < SEARCHES_AFTERWARDS, 0)}`,
  );
  console.log(`Received: ${await describeTraffic(orphans)}`);
  console.log(`A page takes ${await describeSizes()}`);
  const faults = await differences(rig, sites);
  console.log(faults.join('\n') || 'The repository and the search index equal the sites.');
  if (faults.length > 0) process.exitCode = 1;
}

try {
  await rig.start(sites);
  await measure();
} catch (error) {
  console.error(rig.logs());
  throw error;
} finally {
  await rig.close();
}
