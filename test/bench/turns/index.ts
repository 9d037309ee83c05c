import { fileURLToPath } from 'node:url';
import type { AgletProxy } from '../../../lib/index.ts';
import { thisBuild } from '../builds.ts';
import { flushesPerSecond } from '../framework/disk.ts';
import { Rig } from '../framework/rig.ts';
import { figure, printTable } from '../table.ts';
import { printLargeStates } from './large-states.ts';

const RECORDS = fileURLToPath(new URL('records.ts', import.meta.url));
const SIZES = { '1 kB': 20, '1 MB': 20_000 };
const CLASSES = ['Records', 'QuickRecords'];
const ROUNDS = 3;

/** The best round: its microseconds for one round trip, and those of CPU on both servers. */
async function measure(rig: Rig, caller: AgletProxy, callee: AgletProxy, kind: string, ms: number): Promise<string> {
  const rounds: { wall: number; cpu: number }[] = [];
  while (rounds.length < ROUNDS) {
    const before = await rig.cpuMs();
    const [calls, took] = await caller.sendMessage<[number, number]>(rig.message('call', { callee, kind, ms }));
    rounds.push({ wall: (took / calls) * 1000, cpu: (((await rig.cpuMs()) - before) / calls) * 1000 });
  }
  const [{ wall, cpu }] = rounds.sort((one, other) => one.wall - other.wall);
  return `${figure(wall)} (${figure(cpu)})`;
}

/** What it costs that turns are durable. */
export async function run({ isQuick }: { isQuick: boolean }): Promise<void> {
  const ms = isQuick ? 150 : 600;
  const rows = new Map<string, string[]>();
  for (const domain of ['trusted', 'sandbox'] as const) {
    await Rig.use(thisBuild(), domain, async (rig) => {
      const [near, far] = rig.hosts;
      const callers = {
        'same server': await rig.agletAt(near, RECORDS, 'Records', 1),
        'other server': await rig.agletAt(far, RECORDS, 'Records', 1),
      };
      // The first rounds only warm the compilers up.
      await measure(rig, callers['other server'], callers['same server'], 'change', 2 * ms);
      await measure(rig, callers['same server'], await rig.agletAt(near, RECORDS, 'Records', 20), 'change', ms);
      for (const [size, count] of Object.entries(SIZES)) {
        for (const className of CLASSES) {
          const callee = await rig.agletAt(near, RECORDS, className, count);
          for (const kind of ['read', 'change']) {
            for (const [place, caller] of Object.entries(callers)) {
              const name = `${size}, ${kind}, ${place}`;
              rows.set(name, [...(rows.get(name) ?? [name]), await measure(rig, caller, callee, kind, ms)]);
            }
          }
          await callee.dispose();
        }
      }
    });
  }
  const header = ['State, turn, caller', 'Trusted', '… opted out', 'Sandbox', '… opted out'];
  printTable('Microseconds for a round trip (and of CPU)', [header, ...rows.values()]);
  console.log(`\nThis disk takes ${figure(flushesPerSecond(ms))} flushes of one page a second.`);
  await printLargeStates(isQuick);
}
