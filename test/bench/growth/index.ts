// Whether an indexer and a web host bear a site ten times as large.
import path from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';
import { startWebServer, type WebServer } from '../contest/web-server.ts';
import { IDLE_AFTER_MS } from '../memory.ts';
import type { BenchOptions } from '../options.ts';
import { type Outcome, printReport } from './report.ts';
import { TreeSite } from './site.ts';
import { type Figures, Trial } from './trial.ts';

const FULL = { sizes: [10_000, 100_000], restMs: IDLE_AFTER_MS, edits: 9, searchesOfEachKind: 100, commandRuns: 5 };
const QUICK = { sizes: [100, 1000], restMs: 0, edits: 1, searchesOfEachKind: 5, commandRuns: 1 };

export async function run({ isQuick }: BenchOptions): Promise<void> {
  const { sizes, restMs, ...effort } = isQuick ? QUICK : FULL;
  const trials: Trial[] = [];
  const webServers: WebServer[] = [];
  try {
    // The first host rests while the second works.
    const figures: Figures[] = [];
    for (const size of sizes) {
      const root = scratchFolder();
      const site = new TreeSite(path.join(root, 'site'), size);
      const web = await startWebServer({ root: site.folder, sitemap: path.join(root, 'none') });
      webServers.push(web);
      const trial = new Trial(site, root, web.port, effort);
      trials.push(trial);
      figures.push(await trial.measure());
    }
    const outcomeOf = async (place: number): Promise<Outcome> => ({
      ...figures[place],
      idleHostMb: await trials[place].hostMbAfter(restMs),
    });
    printReport(await outcomeOf(0), await outcomeOf(1));
  } finally {
    await Promise.all(trials.map((trial) => trial.stop()));
    await Promise.all(webServers.map((web) => web.close()));
  }
}
