// What a watched site costs its host, beside the last release. A crawl is the CPU that gzip takes for every page.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { releaseBuild, thisBuild } from '../builds.ts';
import { fileOf } from '../contest/pages.ts';
import { PublishedSite } from '../contest/published-site.ts';
import { startWebServer, WEB_SERVER_NAME } from '../contest/web-server.ts';
import { IDLE_AFTER_MS, IDLE_HOST_GOAL_MB } from '../memory.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable, verdict } from '../table.ts';
import { percentile } from '../timing.ts';
import { WatchedHost } from './watched-host.ts';

const PASSES = [
  { name: 'First pass, crawls', edition: 'old', goal: 8, heavyGoal: 9 },
  { name: "The site's release, crawls", edition: 'new', goal: 3, heavyGoal: 5.5 },
] as const;
const EDIT_GOAL_MS = 200;

export async function run(options: BenchOptions): Promise<void> {
  const builds = [releaseBuild(options.keep), thisBuild()];
  const site = new PublishedSite(options);
  const web = await startWebServer(site);
  /** By pass and build, a figure for each round. */
  const crawls = PASSES.map(() => builds.map((): number[] => []));
  let hosts: WatchedHost[] = [];
  let idleMb: number[];
  const editMs: number[] = [];
  try {
    for (let round = 0; round < (options.isQuick ? 1 : 3); round++) {
      for (const host of hosts) await host.stop();
      hosts = builds.map((build) => new WatchedHost(build));
      for (const [pass, { edition }] of PASSES.entries()) {
        await site.publish(edition);
        for (const [build, host] of hosts.entries()) {
          if (pass === 0) await host.start(`http://127.0.0.1:${web.port}/`, site.root);
          crawls[pass][build].push((await host.pass(site.pages.size)) / crawlSeconds(site));
        }
      }
    }
    if (!options.isQuick) await sleep(IDLE_AFTER_MS);
    idleMb = hosts.map((host) => host.residentMb());
    for (const host of hosts) editMs.push(await host.editMs(options.isQuick ? 1 : 9));
  } finally {
    for (const host of hosts) await host.stop();
    await web.close();
  }
  printTable(`The host of ${figure(site.pages.size)} pages, which asks ${WEB_SERVER_NAME}`, [
    ['', ...builds.map(({ name }) => name), 'Ratio', 'Goal', 'Verdict'],
    ...PASSES.map(({ name, goal, heavyGoal }, pass) =>
      rowOf(
        name,
        crawls[pass].map((rounds) => percentile(rounds, 0.5)),
        options.heavy ? heavyGoal : goal,
      ),
    ),
    rowOf('Idle afterwards, MB', idleMb, IDLE_HOST_GOAL_MB),
    rowOf('An edit until it is searchable, ms', editMs, EDIT_GOAL_MS),
  ]);
}

function crawlSeconds({ root, pages }: PublishedSite): number {
  const files = Array.from(pages.keys(), (name) => fs.readFileSync(fileOf(root, name)));
  const start = process.cpuUsage();
  for (const file of files) gzipSync(file);
  const used = process.cpuUsage(start);
  return (used.user + used.system) / 1e6;
}

function rowOf(name: string, [before, now]: number[], goal: number): string[] {
  return [name, figure(before, 1), figure(now, 1), figure(now / before, 2), String(goal), verdict(now <= goal)];
}
