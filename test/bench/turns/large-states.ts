import { MAX_STEPS } from '../../../contexts/runtime/store/tables/state-table.ts';
import type { AgletProxy } from '../../../lib/index.ts';
import { bytesWrittenBy, HOARDS, hoarderFile } from '../../support/hoards.ts';
import { thisBuild } from '../builds.ts';
import { Link } from '../contest/link.ts';
import { Rig } from '../framework/rig.ts';
import { figure, printTable, verdict } from '../table.ts';
import { percentile } from '../timing.ts';

const SIZE = 2 ** 22;
const TURNS = 3;
const GOALS = { written: 64_000, sent: 20_000 };

async function median(measure: () => Promise<number>): Promise<number> {
  const figures: number[] = [];
  while (figures.length < TURNS) figures.push(await measure());
  return percentile(figures, 0.5);
}

/** The longest that `other` takes to answer, in milliseconds, while `work` goes on. */
async function longestWait(other: AgletProxy, work: Promise<unknown>): Promise<number> {
  let isDone = false;
  const end = (): boolean => (isDone = true);
  work.then(end, end);
  let longest = 0;
  while (!isDone) {
    const start = performance.now();
    await other.getAgletInfo();
    longest = Math.max(longest, performance.now() - start);
  }
  await work;
  return longest;
}

/** What it costs to store and to send a change of 1 kB in 4 MB of state. */
export async function printLargeStates(isQuick: boolean): Promise<void> {
  const file = await hoarderFile();
  const rows = [['State', 'kB written', 'kB to return', 'Goals', 'Turn, ms', "Server's longest pause, ms"]];
  for (const domain of ['trusted', 'sandbox'] as const) {
    const link = new Link({ delayMs: 0, megabits: Number.POSITIVE_INFINITY });
    await Rig.use(thisBuild(), domain, async (rig) => {
      const [near, far] = rig.hosts;
      const bystander = await rig.runnerAt(near);
      const [there, back] = await Promise.all(
        [far, near].map(async ({ port }) => `atp://127.0.0.1:${await link.reach('host', port)}/`),
      );
      for (const hoard of isQuick ? HOARDS.slice(0, 1) : HOARDS) {
        const aglet = await rig.agletAt(near, file, 'Hoarder', [hoard, SIZE]);
        // Asked directly, so that the link carries only the hand-over.
        const at = (host: typeof near): AgletProxy => rig.proxyAt(host, String(aglet.getAgletID()));
        await aglet.dispatch(there);
        await at(far).dispatch(back);
        // Now the link's connections are open, and both hosts have admitted the aglet on them.
        await at(near).dispatch(far.url);
        await at(far).sendMessage('change');
        link.bytes = 0;
        await at(far).dispatch(back);
        const sent = link.bytes;

        await at(near).sendMessage('read');
        const change = (): Promise<unknown> => at(near).sendMessage('change');
        const written = await median(() => bytesWrittenBy(near.folder.file('aglets.db'), change));
        const start = performance.now();
        const pauseMs = await median(() => longestWait(bystander, change()));
        const turnMs = (performance.now() - start) / TURNS;
        const kB = [written, sent].map((bytes) => figure(bytes / 1000, 1));
        const isMet = written < GOALS.written && sent < GOALS.sent;
        rows.push([`${hoard}, ${domain}`, ...kB, verdict(isMet), figure(turnMs), figure(pauseMs)]);
        await at(near).dispose();
      }
    }).finally(() => link.close());
  }
  const goals = `under ${GOALS.written / 1000} kB to the database and its log, and ${GOALS.sent / 1000} kB on the wire`;
  printTable(`1 kB changed in 4 MB of state: ${goals}`, rows);
  console.log(
    `\nBytes written and pauses are medians of ${TURNS} turns. One checkpoint in ${MAX_STEPS + 1} writes the whole state.`,
  );
}
