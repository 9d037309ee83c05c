// Whether the main features keep pace with their input: each is timed at a usual size, and at ten times that.
import type { BenchOptions } from '../options.ts';
import { figure, printTable, verdict } from '../table.ts';
import { timeDocuments, timeLongPage, timePages, timeSubscribers } from './indexer.ts';
import { timeLaboratory } from './laboratory.ts';
import { Rig, type Timing } from './rig.ts';

/** Time may grow by this much more than the job does, which allows for noise. */
const LEEWAY = 1.5;
/** Below this, a ratio says little. */
const NOTICEABLE_MS = 100;

export async function run({ isQuick }: BenchOptions): Promise<void> {
  const scale = isQuick ? 0.2 : 1;
  const [usual, large] = [await timeAll(scale), await timeAll(10 * scale)];
  const rows = usual.map(({ name, size, ms, growth }, index) => {
    const other = large[index];
    const isMet = other.ms <= Math.max(ms * growth * LEEWAY, NOTICEABLE_MS);
    const figures = [figure(ms), figure(other.ms), figure(other.ms / ms, 1), String(growth)];
    return [name, size, ...figures, verdict(isMet), other.stallMs === undefined ? '' : figure(other.stallMs)];
  });
  printTable('At the usual size, and at ten times that', [
    ['Feature', 'Usual size', 'ms', 'Tenfold, ms', 'Ratio', 'Job grows by', 'Goal', 'Others wait, ms'],
    ...rows,
  ]);
  console.log(
    `\nThe goal is at most ${LEEWAY} times the job's growth, or under ${NOTICEABLE_MS} ms. The last column has the longest wait for /healthz at the tenfold size.`,
  );
}

async function timeAll(scale: number): Promise<Timing[]> {
  const rig = new Rig();
  try {
    for (const part of [timePages, timeLongPage, timeSubscribers, timeDocuments]) await part(rig, scale);
  } finally {
    await rig.stop();
  }
  await timeLaboratory(rig, scale);
  return rig.timings;
}
