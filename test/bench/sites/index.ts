// Whether an indexer and a web host bear ten times as many small sites.
import path from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';
import { releaseBuild, thisBuild } from '../builds.ts';
import { startWebServer } from '../contest/web-server.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable } from '../table.ts';
import { PAGES, Trial } from './trial.ts';

/** Time for one heartbeat of each detector. */
const IDLE_MS = 60_000;

export async function run({ isQuick, keep, sites: many = isQuick ? 30 : 1000 }: BenchOptions): Promise<void> {
  const few = Math.max(Math.round(many / 10), 3);
  // The release would take minutes for the greater number.
  const plan = [
    { build: releaseBuild(keep), count: few },
    { build: thisBuild(), count: few },
    { build: thisBuild(), count: many },
  ];
  const root = scratchFolder();
  const web = await startWebServer({ root: path.join(root, '$host'), sitemap: path.join(root, 'none') });
  const trials: Trial[] = [];
  try {
    for (const [series, { build, count }] of plan.entries()) {
      trials.push(new Trial(build, count, { ...web, root }, series));
      await trials[series].work();
    }
    if (!isQuick) await Promise.all(trials.map((trial) => trial.idle(IDLE_MS)));
  } finally {
    await Promise.all([...trials.map((trial) => trial.stop()), web.close()]);
  }
  const ratio = (value: number, base: number): string => (base > 0 ? figure(value / base, 2) : '');
  printTable(`Sites of ${PAGES} pages on one web host`, [
    ['', `Release 0.1.0, ${few} sites`, `Now, ${few}`, 'Ratio', `Now, ${figure(many)}`, 'Growth'],
    ...Array.from(trials[0].figures.keys(), (name) => {
      const [before, now, grown] = trials.map(({ figures }) => figures.get(name) ?? Number.NaN);
      return [name, figure(before, 2), figure(now, 2), ratio(now, before), figure(grown, 2), ratio(grown, now)];
    }),
  ]);
}
