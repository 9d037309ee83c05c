import type { DomainName } from '../../../contexts/runtime/domains/domain.ts';
import { figure, printTable, verdict } from '../table.ts';
import { inactiveCrowd, memoryPerIdleAglet } from './crowds.ts';
import { flushesPerSecond } from './disk.ts';
import { bytesPerHop, hopRate, type Rate, roundTripRate } from './rates.ts';
import { Rig } from './rig.ts';

const FULL = { rounds: { count: 5, ms: 2500 }, idle: 5000, inactive: 100_000 };
const QUICK = { rounds: { count: 2, ms: 500 }, idle: 250, inactive: 2000 };
type Sizes = typeof FULL;

interface Measurement {
  name: string;
  /** IBM Aglets 2.0.2, on the same kind of machine. It neither stores nor authenticates. */
  ibm?: number;
  goals: Record<DomainName, number>;
  /** A rate must reach its goal, and a plain number must stay within it. */
  measure(rig: Rig, sizes: Sizes): Promise<Rate | number>;
}

const MEASUREMENTS: Measurement[] = [
  {
    name: 'Hops/s of one aglet',
    ibm: 1135,
    goals: { trusted: 600, sandbox: 250 },
    measure: (rig, { rounds }) => hopRate(rig, rounds, 1),
  },
  {
    name: 'Hops/s of 64 aglets',
    goals: { trusted: 2500, sandbox: 700 },
    measure: (rig, { rounds }) => hopRate(rig, rounds, 64),
  },
  {
    name: 'Bytes per hop, code cached',
    ibm: 7663,
    goals: { trusted: 2000, sandbox: 2000 },
    measure: (rig, { rounds }) => bytesPerHop(rig, rounds),
  },
  {
    name: 'Remote round trips/s, one caller',
    ibm: 2648,
    goals: { trusted: 4000, sandbox: 1500 },
    measure: (rig, { rounds }) => roundTripRate(rig, rounds, rig.hosts[1]),
  },
  {
    name: 'Local round trips/s between aglets',
    ibm: 51_759,
    goals: { trusted: 100_000, sandbox: 5000 },
    measure: (rig, { rounds }) => roundTripRate(rig, rounds, rig.hosts[0]),
  },
  {
    name: 'KiB of memory per idle aglet',
    ibm: 89,
    goals: { trusted: 8, sandbox: 16 },
    measure: async (rig, { idle }) => (await memoryPerIdleAglet(rig, idle)) / 1024,
  },
];

const START_GOAL_MS = 2000;
/** Less than the smallest object. */
const NO_MEMORY_BYTES = 8;

export async function run({ isQuick }: { isQuick: boolean }): Promise<void> {
  const sizes = isQuick ? QUICK : FULL;
  await printMeasurements(sizes);
  console.log(`\nThis disk takes ${figure(flushesPerSecond(sizes.rounds.ms))} flushes of one page a second.`);
  await printInactive(sizes.inactive);
}

async function printMeasurements(sizes: Sizes): Promise<void> {
  const rows = MEASUREMENTS.map(({ name, ibm }) => [name, ibm ? figure(ibm) : '']);
  for (const domain of ['trusted', 'sandbox'] as const) {
    await Rig.use(domain, async (rig) => {
      // One aglet alone would take too long to warm the compilers up.
      await hopRate(rig, { ...sizes.rounds, count: 2 }, 64);
      for (const [index, { goals, measure }] of MEASUREMENTS.entries()) {
        rows[index].push(...cellsFor(await measure(rig, sizes), goals[domain]));
      }
    });
  }
  const header = ['', 'IBM Aglets', 'Trusted', 'Goal', 'CPU µs each', 'Sandbox', 'Goal', 'CPU µs each'];
  printTable('The framework, with 1 kB of state', [header, ...rows]);
}

function cellsFor(result: Rate | number, goal: number): string[] {
  const judged = (isMet: boolean): string => `${figure(goal)}: ${verdict(isMet)}`;
  return typeof result === 'number'
    ? [figure(result, result < 100 ? 1 : 0), judged(result <= goal), '']
    : [figure(result.perSecond), judged(result.perSecond >= goal), figure(result.cpuMicroseconds)];
}

async function printInactive(count: number): Promise<void> {
  const { startMs, heap, resident } = await Rig.use('sandbox', (rig) => inactiveCrowd(rig, count));
  printTable(`A server with ${figure(count)} inactive aglets`, [
    ['', 'Measured', 'Goal'],
    ['Start', `${figure(startMs)} ms`, `${figure(START_GOAL_MS)} ms: ${verdict(startMs <= START_GOAL_MS)}`],
    ['Heap for each', `${figure(heap, 1)} bytes`, `Under ${NO_MEMORY_BYTES}: ${verdict(heap < NO_MEMORY_BYTES)}`],
    ["Resident memory for each, with SQLite's bounded cache", `${figure(resident)} bytes`, ''],
  ]);
}
