// Whether an indexer and a web host bear ten times as many small sites.
import { releaseBuild, thisBuild } from '../builds.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable } from '../table.ts';
import { measure, PAGES } from './trial.ts';

export async function run({ isQuick, keep, sites: many = isQuick ? 30 : 1000 }: BenchOptions): Promise<void> {
  const few = Math.max(Math.round(many / 10), 3);
  const idleMs = isQuick ? 0 : 10_000;
  // The release would take several minutes for the greater number.
  const release = await measure(releaseBuild(keep), few, idleMs);
  const small = await measure(thisBuild(), few, idleMs);
  const large = await measure(thisBuild(), many, idleMs);
  const ratio = (value: number, base: number): string => (base > 0 ? figure(value / base, 2) : '');
  printTable(`Sites of ${PAGES} pages on one web host`, [
    ['', `Release 0.1.0, ${few} sites`, `Now, ${few}`, 'Ratio', `Now, ${figure(many)}`, 'Growth'],
    ...Array.from(small, ([name, now]) => {
      const [before = 0, grown = 0] = [release.get(name), large.get(name)];
      return [name, figure(before, 2), figure(now, 2), ratio(now, before), figure(grown, 2), ratio(grown, now)];
    }),
  ]);
}
