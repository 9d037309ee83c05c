import type { DomainName } from '../../../contexts/runtime/domains/domain.ts';
import { releaseBuild, thisBuild } from '../builds.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable, verdict } from '../table.ts';
import { inactiveCrowd, memoryPerIdleAglet } from './crowds.ts';
import { flushesPerSecond } from './disk.ts';
import { bestRates, bytesPerHop, hops, type Job, type Rate, type Rounds, roundTrips } from './rates.ts';
import { Rig, type RunnerClass } from './rig.ts';

const FULL = { rounds: { count: 5, ms: 1200 }, idle: 5000, inactive: 100_000 };
const QUICK = { rounds: { count: 3, ms: 500 }, idle: 250, inactive: 2000 };
type Sizes = typeof FULL;

const DOMAINS = ['trusted', 'sandbox'] as const;

interface Race {
  name: string;
  /** As multiples of the release's rate. */
  goals: Record<DomainName, number>;
  /** The goal is for the first. The release has no durable turns, so round trips are judged without them. */
  classes: RunnerClass[];
  prepare(rig: Rig, className: RunnerClass): Promise<Job>;
}

const RACES: Race[] = [
  {
    name: 'Hops of 64 aglets',
    goals: { trusted: 1.4, sandbox: 1.6 },
    classes: ['Runner'],
    prepare: (rig, className) => hops(rig, className, 64),
  },
  {
    name: 'Hops of one aglet',
    goals: { trusted: 2, sandbox: 1.5 },
    classes: ['Runner'],
    prepare: (rig, className) => hops(rig, className, 1),
  },
  {
    name: 'Remote round trips of 64 callers',
    goals: { trusted: 1.4, sandbox: 1.1 },
    classes: ['QuickRunner', 'Runner'],
    prepare: (rig, className) => roundTrips(rig, className, 64, 'remote'),
  },
  {
    name: 'Remote round trips of one caller',
    goals: { trusted: 1.4, sandbox: 1.1 },
    classes: ['QuickRunner', 'Runner'],
    prepare: (rig, className) => roundTrips(rig, className, 1, 'remote'),
  },
  {
    name: 'Local round trips',
    goals: { trusted: 2.5, sandbox: 1.5 },
    classes: ['QuickRunner', 'Runner'],
    prepare: (rig, className) => roundTrips(rig, className, 1, 'local'),
  },
];

const HOP_GOAL_BYTES = 2000;
const IDLE_GOAL_KIB = { trusted: 8, sandbox: 16 };
const START_GOAL_MS = 2000;
/** Less than the smallest object. */
const NO_MEMORY_BYTES = 8;

export async function run({ isQuick, keep, only }: BenchOptions): Promise<void> {
  const sizes = isQuick ? QUICK : FULL;
  await printRaces(keep, sizes.rounds, only);
  console.log(`\nThis disk takes ${figure(flushesPerSecond(sizes.rounds.ms))} flushes of one page a second.`);
  if (only) return;
  await printFootprints(sizes);
  await printInactive(sizes.inactive);
}

async function printRaces(keep: string, rounds: Rounds, only = /./): Promise<void> {
  const rows = [['', 'Release 0.1.0', 'Now', 'Ratio', 'Goal', 'With durable turns', 'Ratio']];
  for (const domain of DOMAINS) {
    const races = RACES.filter(({ name }) => only.test(`${name}, ${domain}`));
    if (races.length === 0) continue;
    await Rig.use(releaseBuild(keep), domain, (release) =>
      Rig.use(thisBuild(), domain, async (now) => {
        for (const race of races) rows.push(await rowFor(race, domain, release, now, rounds));
      }),
    );
  }
  printTable('How many a second (and µs of CPU for each), with 1 kB of state', rows);
}

async function rowFor(race: Race, domain: DomainName, release: Rig, now: Rig, rounds: Rounds): Promise<string[]> {
  const jobs = [await race.prepare(release, 'Runner')];
  for (const className of race.classes) jobs.push(await race.prepare(now, className));
  const [before, judged, durable] = await bestRates(jobs, rounds);
  const cell = ({ perSecond, cpuMicroseconds }: Rate): string => `${figure(perSecond)} (${figure(cpuMicroseconds)})`;
  const ratio = ({ perSecond }: Rate): number => perSecond / before.perSecond;
  const compared = (rate?: Rate): string[] => (rate ? [cell(rate), figure(ratio(rate), 2)] : ['', '']);
  const goal = race.goals[domain];
  const outcome = `${goal}: ${verdict(ratio(judged) >= goal)}`;
  return [`${race.name}, ${domain}`, cell(before), ...compared(judged), outcome, ...compared(durable)];
}

async function printFootprints({ rounds, idle }: Sizes): Promise<void> {
  const within = (goal: number, value: number, decimals = 0): string[] => [
    figure(value, decimals),
    `${figure(goal)}: ${verdict(value <= goal)}`,
  ];
  const rows = [['', 'Bytes a hop, code cached', 'Goal', 'KiB for an idle aglet', 'Goal']];
  for (const domain of DOMAINS) {
    await Rig.use(thisBuild(), domain, async (rig) => {
      const bytes = await bytesPerHop(rig, rounds);
      const kib = (await memoryPerIdleAglet(rig, idle)) / 1024;
      rows.push([domain, ...within(HOP_GOAL_BYTES, bytes), ...within(IDLE_GOAL_KIB[domain], kib, 1)]);
    });
  }
  printTable('What an aglet takes', rows);
}

async function printInactive(count: number): Promise<void> {
  const { startMs, heap, resident } = await Rig.use(thisBuild(), 'sandbox', (rig) => inactiveCrowd(rig, count));
  printTable(`A server with ${figure(count)} inactive aglets`, [
    ['', 'Measured', 'Goal'],
    ['Start', `${figure(startMs)} ms`, `${figure(START_GOAL_MS)} ms: ${verdict(startMs <= START_GOAL_MS)}`],
    ['Heap for each', `${figure(heap, 1)} bytes`, `Under ${NO_MEMORY_BYTES}: ${verdict(heap < NO_MEMORY_BYTES)}`],
    ["Resident memory for each, with SQLite's bounded cache", `${figure(resident)} bytes`, ''],
  ]);
}
