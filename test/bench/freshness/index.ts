// What it costs to keep a copy of a site current: a detector beside two pollers and rsync.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cost, Entry } from '../contest/contender.ts';
import { detectorIn } from '../contest/indexers.ts';
import { describeLink, USUAL_LINK } from '../contest/link.ts';
import { PublishedSite } from '../contest/published-site.ts';
import { WEB_SERVER_NAME } from '../contest/web-server.ts';
import { IDLE_AFTER_MS, IDLE_HOST_GOAL_MB } from '../memory.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable, verdict } from '../table.ts';
import { pollerBy } from './pollers.ts';
import { hasRsync, rsync } from './rsync.ts';

const PASSES = {
  First: (site) => site.publish('old'),
  Unchanged: async () => {},
  Release: (site) => site.publish('new'),
  Edit: (site) => site.edit(),
} satisfies Record<string, (site: PublishedSite) => Promise<void>>;
const UNCHANGED_CPU_GOAL = 0.1;

type Pass = keyof typeof PASSES;
type Result = Cost & { pass: Pass; name: string };

export async function run(options: BenchOptions): Promise<void> {
  const site = new PublishedSite(options);
  const peers = [pollerBy('Conditional GET'), pollerBy('Sitemap lastmod'), ...(hasRsync ? [rsync] : [])];
  if (!hasRsync) console.log('\nrsync is skipped, since it is not installed.');
  const entries = [detectorIn('sandbox'), ...peers].map((entrant) => new Entry(entrant, site, USUAL_LINK));
  const results: Result[] = [];
  let idleHostMb: number;
  try {
    for (const pass of Object.keys(PASSES) as Pass[]) {
      await PASSES[pass](site);
      for (const entry of entries) results.push({ pass, name: entry.name, ...(await entry.measure()) });
    }
    if (!options.isQuick) await sleep(IDLE_AFTER_MS);
    idleHostMb = entries[0].hostMb();
  } finally {
    for (const entry of entries) await entry.close();
  }
  printTable(`${figure(site.pages.size)} pages, at ${describeLink(USUAL_LINK)}, polled from ${WEB_SERVER_NAME}`, [
    ['Pass', 'By', 'kB', 'Requests', "Host's CPU, s", "Indexer's CPU, s", 'Time, s'],
    ...results.map(({ pass, name, bytes, requests, hostCpu, indexerCpu, seconds }) => [
      ...[pass, name, kilobytes(bytes), figure(requests)],
      ...[hostCpu, indexerCpu, seconds].map((time) => figure(time, 2)),
    ]),
  ]);
  printGoals(results, idleHostMb);
}

const kilobytes = (bytes: number): string => figure(bytes / 1000, 1);

function printGoals(results: Result[], idleHostMb: number): void {
  const of = (wanted: Pass): Result[] => results.filter(({ pass }) => pass === wanted);
  const fewestBytes = (pass: Pass): string[] => {
    const [ours, ...peers] = of(pass);
    const [best] = peers.sort((one, other) => one.bytes - other.bytes);
    const measured = `${kilobytes(ours.bytes)} kB, against ${kilobytes(best.bytes)} for ${best.name}`;
    return [`${pass}: fewer bytes than each peer`, measured, verdict(ours.bytes < best.bytes)];
  };
  const [{ hostCpu }] = of('Unchanged');
  printTable('Goals', [
    ['Goal', 'Measured', 'Verdict'],
    ...(['First', 'Release', 'Edit'] as const).map(fewestBytes),
    [
      `Unchanged: under ${UNCHANGED_CPU_GOAL} s of the host's CPU`,
      `${figure(hostCpu, 2)} s`,
      // In whole ticks, since a difference of two sums may fall just short of one.
      Number.isNaN(hostCpu) ? 'not measured' : verdict(Math.round(hostCpu * 100) < UNCHANGED_CPU_GOAL * 100),
    ],
    [
      `Idle afterwards: a host of under ${IDLE_HOST_GOAL_MB} MB`,
      `${figure(idleHostMb)} MB`,
      verdict(idleHostMb < IDLE_HOST_GOAL_MB),
    ],
  ]);
}
