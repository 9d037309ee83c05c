import { setTimeout as sleep } from 'node:timers/promises';
import { type AgletProxy, Message } from '../../../lib/index.ts';
import { Link } from '../contest/link.ts';
import type { Host } from './host.ts';
import type { Rig } from './rig.ts';

export interface Rounds {
  count: number;
  ms: number;
}

export interface Rate {
  perSecond: number;
  /** What one costs both servers together. */
  cpuMicroseconds: number;
}

/** Works until that time, and resolves to how much it got done. */
type Round = (until: number) => Promise<number>;

/** The best round, as in the figures for IBM Aglets. The first ones warm the compilers up. */
async function bestOf(rig: Rig, { count, ms }: Rounds, round: Round): Promise<Rate> {
  const rates: Rate[] = [];
  while (rates.length < count) {
    const cpuBefore = await rig.cpuMs();
    const done = await round(Date.now() + ms);
    rates.push({ perSecond: (done / ms) * 1000, cpuMicroseconds: (((await rig.cpuMs()) - cpuBefore) / done) * 1000 });
  }
  return rates.sort((one, other) => other.perSecond - one.perSecond)[0];
}

/** `addresses` are those by which the runners are to reach the two hosts. */
async function shuttle(rig: Rig, runners: AgletProxy[], addresses: string[], until: number): Promise<number> {
  const start = (runner: AgletProxy): Promise<void> => {
    const isAtFirst = [rig.hosts[0].url, addresses[0]].includes(runner.getAddress());
    const stops = isAtFirst ? addresses : addresses.toReversed();
    return runner.sendOnewayMessage(new Message('shuttle', { stops, until }));
  };
  await Promise.all(runners.map(start));
  await sleep(until - Date.now());
  const counts = await Promise.all(runners.map((runner) => runner.sendMessage<number>('hops')));
  return counts.reduce((sum, hops) => sum + hops);
}

export async function hopRate(rig: Rig, rounds: Rounds, aglets: number): Promise<Rate> {
  const runners = await Promise.all(Array.from({ length: aglets }, () => rig.runnerAt(rig.hosts[0])));
  const addresses = rig.hosts.map(({ url }) => url);
  return bestOf(rig, rounds, (until) => shuttle(rig, runners, addresses, until));
}

export async function roundTripRate(rig: Rig, rounds: Rounds, calleeHost: Host): Promise<Rate> {
  const [caller, callee] = await Promise.all([rig.runnerAt(rig.hosts[0]), rig.runnerAt(calleeHost)]);
  return bestOf(rig, rounds, (until) => caller.sendMessage(new Message('call', { callee, until })));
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
    const hops = await shuttle(rig, runners, addresses, Date.now() + ms);
    return link.bytes / hops;
  } finally {
    link.close();
  }
}
