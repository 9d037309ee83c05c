import { fork } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { fileURLToPath } from 'node:url';
import { Command, InvalidArgumentError, Option } from 'commander';
import { SHORTCUTS } from './shortcuts.ts';
import { explainFailure, simulate } from './simulation.ts';
import { TURN_SHORTCUTS } from './turn-shortcuts.ts';

// `npm run simulate`. Each job is a process that runs this file for its share of the seeds.

const ALL_SHORTCUTS = { ...SHORTCUTS, ...TURN_SHORTCUTS };

interface Options {
  seeds: number;
  from: number;
  jobs: number;
  seed?: number;
  shortcut?: keyof typeof ALL_SHORTCUTS;
  job?: number;
}

interface Result {
  seed: number;
  steps: number;
  counts: Record<string, number>;
  violation?: string;
  report?: string;
}

const atLeast =
  (least: number) =>
  (text: string): number => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to 999999999.`);
  };

const options = new Command('npm run simulate --')
  .description('Run the real runtime under seeded faults, and check that no aglet, post or answer is lost.')
  .option('--seeds <count>', 'how many seeds', atLeast(1), 10_000)
  .option('--from <seed>', 'the first seed', atLeast(0), 1)
  .option('--jobs <count>', 'how many processes', atLeast(1), os.availableParallelism())
  .addOption(
    new Option('--seed <seed>', 'run one, and print its trace').argParser(atLeast(0)).conflicts(['seeds', 'from']),
  )
  .addOption(new Option('--shortcut <name>', 'break the protocol in this way').choices(Object.keys(ALL_SHORTCUTS)))
  .addOption(new Option('--job <index>').argParser(atLeast(0)).hideHelp())
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts<Options>();
const vary = options.shortcut && ALL_SHORTCUTS[options.shortcut].apply;

async function replay(seed: number): Promise<boolean> {
  const { trace, violation } = await simulateOrSayStuck(seed);
  console.log([...trace, `Seed ${seed}: ${violation ?? 'every check holds.'}`].join('\n'));
  return violation === undefined;
}

/** A seed that waits for something that nothing will do ends the process, which would otherwise not say why. */
async function simulateOrSayStuck(seed: number): ReturnType<typeof simulate> {
  const complain = (): void => console.error(`Seed ${seed} is stuck: it waits, and nothing is left to happen.`);
  process.once('beforeExit', complain);
  return simulate(seed, vary).finally(() => process.off('beforeExit', complain));
}

async function work(job: number): Promise<boolean> {
  const { from, seeds, jobs, shortcut } = options;
  for (let seed = from + job; seed < from + seeds && process.connected; seed += jobs) {
    const outcome = await simulateOrSayStuck(seed);
    const { steps, counts, violation } = outcome;
    const report = violation && explainFailure(seed, outcome) + (shortcut ? ` --shortcut ${shortcut}` : '');
    const result: Result = { seed, steps, counts, violation, report };
    await new Promise((sent) => process.send?.(result, sent));
  }
  return true;
}

async function lead(): Promise<boolean> {
  const began = performance.now();
  const totals = { seeds: 0, steps: 0, failures: 0 };
  const paths = new Map<string, number>();
  const hear = ({ seed, steps, counts, violation, report }: Result): void => {
    totals.steps += steps;
    for (const [path, count] of Object.entries(counts)) paths.set(path, (paths.get(path) ?? 0) + count);
    if (violation) console.log(totals.failures++ === 0 ? `${report}\n` : `Seed ${seed}: ${violation}`);
    if (++totals.seeds % 1000 === 0) console.error(`${totals.seeds} seeds, ${totals.failures} failed`);
  };
  const jobs = Array.from({ length: Math.min(options.jobs, options.seeds) }, (_, job) =>
    fork(fileURLToPath(import.meta.url), [...process.argv.slice(2), `--job=${job}`]).on('message', hear),
  );
  for (const [status, signal] of await Promise.all(jobs.map((job) => once(job, 'close')))) {
    if (status !== 0) console.error(`A job ended before its last seed, with ${signal ?? `status ${status}`}.`);
  }

  for (const path of [...paths.keys()].sort()) console.log(`${String(paths.get(path)).padStart(9)}  ${path}`);
  const seconds = Math.round((performance.now() - began) / 1000);
  console.log(
    `${totals.seeds} of ${options.seeds} seeds, ${totals.steps} steps, ${seconds} s: ${totals.failures} failed.`,
  );
  return totals.failures === 0 && totals.seeds === options.seeds;
}

const { seed, job } = options;
const holds = await (seed !== undefined ? replay(seed) : job !== undefined ? work(job) : lead());
process.exitCode = holds ? 0 : 1;
