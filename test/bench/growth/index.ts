// Whether an indexer and a web host bear a site ten times as large.
import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';
import type { BenchOptions } from '../options.ts';
import { printReport } from './report.ts';
import { TreeSite } from './site.ts';
import { type Effort, type Figures, Trial } from './trial.ts';

const FULL = { small: 10_000, large: 100_000, edits: 9, searchesOfEachKind: 100, commandRuns: 5, restMs: 30_000 };
const QUICK = { small: 100, large: 1000, edits: 1, searchesOfEachKind: 5, commandRuns: 1, restMs: 0 };

export async function run({ isQuick }: BenchOptions): Promise<void> {
  const { small, large, ...effort } = isQuick ? QUICK : FULL;
  printReport(await measure(small, effort), await measure(large, effort));
}

async function measure(pages: number, effort: Effort): Promise<Figures> {
  const root = scratchFolder();
  const figures = await new Trial(new TreeSite(path.join(root, 'site'), pages), root, effort).run();
  fs.rmSync(root, { recursive: true });
  return figures;
}
