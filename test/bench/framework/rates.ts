import { setTimeout as sleep } from 'node:timers/promises';
import type { AgletProxy } from '../../../lib/index.ts';
import { Link } from '../contest/link.ts';
import type { Rig, RunnerClass } from './rig.ts';

export interface Rounds {
  count: number;
  ms: number;
}

export interface Rate {
  perSecond: number;
  /** What one costs both servers together. */
  cpuMicroseconds: number;
}

export interface Job {
  rig: Rig;
  /** Works until that time, and resolves to how much it got done. */
  work(until: number): Promise<number>;
}

/**
 * Each job's best round, as in the figures for IBM Aglets; the first ones warm the compilers up. The jobs take turns, so
 * that a slow spell of the machine hits all alike.
 */
export async function bestRates(jobs: Job[], { count, ms }: Rounds): Promise<Rate[]> {
  const best = jobs.map((): Rate => ({ perSecond: 0, cpuMicroseconds: Number.NaN }));
  for (let round = 0; round < count; round++) {
    for (const [index, { rig, work }] of jobs.entries()) {
      const cpuBefore = await rig.cpuMs();
      const done = await work(Date.now() + ms);
      const cpuMicroseconds = (((await rig.cpuMs()) - cpuBefore) / done) * 1000;
      const perSecond = (done / ms) * 1000;
      if (perSecond > best[index].perSecond) best[index] = { perSecond, cpuMicroseconds };
    }
  }
  return best;
}

const several = <Item>(count: number, make: () => Promise<Item>): Promise<Item[]> =>
  Promise.all(Array.from({ length: count }, make));

async function total(counts: Promise<number>[]): Promise<number> {
  return (await Promise.all(counts)).reduce((sum, count) => sum + count);
}

/** `addresses` are those by which the runners are to reach the two hosts. */
async function shuttle(rig: Rig, runners: AgletProxy[], addresses: string[], until: number): Promise<number> {
  const start = (runner: AgletProxy): Promise<void> => {
    const isAtFirst = [rig.hosts[0].url, addresses[0]].includes(runner.getAddress());
    const stops = isAtFirst ? addresses : addresses.toReversed();
    return runner.sendOnewayMessage(rig.message('shuttle', { stops, until }));
  };
  await Promise.all(runners.map(start));
  await sleep(until - Date.now());
  return total(runners.map((runner) => runner.sendMessage<number>('hops')));
}

export async function hops(rig: Rig, className: RunnerClass, aglets: number): Promise<Job> {
  const runners = await several(aglets, () => rig.runnerAt(rig.hosts[0], className));
  const addresses = rig.hosts.map(({ url }) => url);
  return { rig, work: (until) => shuttle(rig, runners, addresses, until) };
}

/** Each caller has a callee of its own. */
export async function roundTrips(
  rig: Rig,
  className: RunnerClass,
  callers: number,
  distance: 'local' | 'remote',
): Promise<Job> {
  const [near, far] = rig.hosts;
  const pairs = await several(callers, () =>
    Promise.all([rig.runnerAt(near, className), rig.runnerAt(distance === 'local' ? near : far, className)]),
  );
  return {
    rig,
    work: (until) =>
      total(pairs.map(([caller, callee]) => caller.sendMessage<number>(rig.message('call', { callee, until })))),
  };
}

/** TCP payload in both directions, on connections that are open and to hosts that have the code. */
export async function bytesPerHop(rig: Rig, { ms }: Rounds): Promise<number> {
  const link = new Link({ delayMs: 0, megabits: Number.POSITIVE_INFINITY });
  try {
    const ports = await Promise.all(rig.hosts.map(({ port }) => link.reach('host', port)));
    const addresses = ports.map((port) => `atp://127.0.0.1:${port}/`);
    const runners = [await rig.runnerAt(rig.hosts[0])];
    await shuttle(rig, runners, addresses, Date.now() + ms / 2);
    link.bytes = 0;
    const done = await shuttle(rig, runners, addresses, Date.now() + ms);
    return link.bytes / done;
  } finally {
    link.close();
  }
}
