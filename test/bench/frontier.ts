// How a crawl's schedule bears one site of many URLs. On Linux: npx tsx test/bench/frontier.ts [URLS]

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { rankOf, reportOn } from '../../contexts/sites/crawler/schedule/explain.ts';
import type { SiteSchedule } from '../../contexts/sites/crawler/schedule/site-schedule.ts';
import { HOUR_MS } from '../../lib/time-units.ts';
import { Liking } from '../contexts/sites/crawler/schedule/sites.ts';
import { CrawlRig } from './crawl-rig.ts';

const SITE = 'https://large.test/';
const PER_SITEMAP = 10_000;
const count = Number(process.argv[2] ?? 100_000);
const urlOf = (page: number): string => `${SITE}${page % 50 === 0 ? 'seals' : 'owls'}/${page}`;
const listOf = (length: number, item: (index: number) => string): string =>
  Array.from({ length }, (_, index) => item(index)).join('\n');

function web(url: string): string | undefined {
  const [, kind, number] = /^(map|seals|owls)\/(\d+)$/.exec(url.slice(SITE.length)) ?? [];
  const first = Number(number) * PER_SITEMAP;
  if (url === SITE) return 'home';
  if (url.endsWith('robots.txt')) return listOf(Math.ceil(count / PER_SITEMAP), (map) => `Sitemap: ${SITE}map/${map}`);
  if (kind === 'map') return listOf(Math.min(PER_SITEMAP, count - first), (index) => urlOf(first + index));
  return kind && `${kind} ${listOf(5, (step) => `<a href="${urlOf((Number(number) * 7 + step) % count)}">more</a>`)}`;
}

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aglets-frontier-'));
const steering = new Liking('seals');
const rig = new CrawlRig({ web, steering, file: path.join(folder, 'crawl.db') });
const schedule = (): SiteSchedule => rig.crawls.schedule(SITE) as SiteSchedule;

/** A stall is counted in the thread's CPU time, so that other programs on the machine do not add to it. */
async function measure(what: string, work: () => Promise<unknown>): Promise<void> {
  const cpuMs = (): number => Number.parseInt(fs.readFileSync('/proc/thread-self/schedstat', 'utf8'), 10) / 1e6;
  const start = { time: performance.now(), cpuMs: cpuMs() };
  let [lastMs, longestMs] = [start.cpuMs, 0];
  const sample = (): void => {
    longestMs = Math.max(longestMs, cpuMs() - lastMs);
    lastMs = cpuMs();
  };
  const timer = setInterval(sample, 1);
  await work().finally(() => clearInterval(timer));
  sample();
  const [seconds, cpuSeconds] = [performance.now() - start.time, lastMs - start.cpuMs].map((ms) =>
    (ms / 1000).toFixed(2),
  );
  const requests = rig.requests.splice(0).length;
  console.log(
    `${what}: ${seconds} s, ${cpuSeconds} s of the thread, ${requests} requests, longest stall ${longestMs.toFixed(0)} ms`,
  );
}

try {
  await measure(`Find ${count} URLs, and fetch the best 200`, () => rig.watch(SITE, { maxPages: 200 }));
  await measure('Rank them again', async () => {
    steering.changeTo('owls');
    await rig.settle();
  });
  await measure('Status of the last', async () => [reportOn(schedule()), await rankOf(schedule(), urlOf(count - 50))]);
  await measure('Fetch 1,000 more', () => rig.watch(SITE, { maxPages: 1200 }));
  await rig.crawls.drop(SITE);
  await measure('Take all over from a push, so that all are due', async () => {
    const site = await rig.crawls.open(SITE, { reach: 'public' });
    await site.adopt(Array.from({ length: count }, (_, page) => urlOf(page)));
    await rig.watch(SITE, { maxRequests: '1000/hour' });
  });
  await measure('Restart', () => rig.restart());
  await measure('An hour of the budget', () => rig.advance(HOUR_MS));
  console.log(`${rig.versions.size} pages, ${reportOn(schedule()).due} due, ${rig.failures.length} failures`);
} finally {
  await rig.close();
  fs.rmSync(folder, { recursive: true });
}
