// Whether probes leak: many candidates through an indexer's dispatcher and probes, against stand-ins on loopback.
// Run: npm run build && npx tsx test/bench/probes.ts [CANDIDATES]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';
import { DataFolder } from '../../contexts/server/data-folder.ts';
import { control } from '../../contexts/tools/control/control-client.ts';
import { indexerRole } from '../../contexts/tools/indexer/indexer-role.ts';
import { Run } from '../support/command.ts';
import { TestServer } from '../support/servers.ts';
import { type Answer, standInResolver, standInSites } from '../support/stand-in-sites.ts';

const LISTENERS = 4;
const PROBES = 32;
/** The first fifth is for warming up. After it, the heap may grow by this much. */
const FLAT_MB = 5;

type Kind = 'silent' | 'shy' | 'missing' | 'moved' | 'html';
/** Of each hundred sites. */
const MIX: Record<Kind, number> = { silent: 2, shy: 5, missing: 10, moved: 10, html: 73 };
const KINDS = Object.entries(MIX).flatMap(([kind, share]) => Array<Kind>(share).fill(kind as Kind));
const kindOf = (number: number): Kind => KINDS[(number * 37) % 100];

function answer(name: string, path: string, port: number): Answer | undefined {
  const kind = kindOf(Number(/\d+/.exec(name)));
  if (kind === 'silent') return 'silent';
  if (kind === 'shy') return { type: 'text/plain', body: 'User-agent: *\nDisallow: /' };
  if (kind === 'moved' && !name.startsWith('www.')) return { location: `http://www.${name}:${port}${path}` };
  return path === '/' && kind !== 'missing' ? { body: `<title>${name}</title>` } : undefined;
}

/** In a process of their own, so that their memory is not counted. */
async function serveStandIns(): Promise<void> {
  const listeners = await Promise.all(Array.from({ length: LISTENERS }, () => standInSites(answer)));
  process.send?.(listeners.map(({ port }) => port));
  process.on('disconnect', () => process.exit());
}

async function measure(total: number, ports: number[]): Promise<void> {
  v8.setFlagsFromString('--expose-gc');
  const collect: () => void = vm.runInNewContext('gc');
  const probing = { probes: PROBES, requestMs: 1000, retriesMs: [1000], takeOver: async () => {} };
  const options = { crawl: { delay: 0 }, resolver: standInResolver(), onEvent() {} };
  const indexer = await new TestServer(options, () => indexerRole({ probing })).start();
  const folder = new DataFolder(indexer.options.data);
  const numbers = Array.from({ length: total }, (_, number) => number);
  const countsNow = async () => (await control(folder, 'candidates', { limit: 0 })).counts;
  try {
    const seeding = new Run(['seed', '-', '--data', folder.path]);
    seeding.child.stdin.end(numbers.map((number) => `http://s${number}.test:${ports[number % LISTENERS]}/`).join('\n'));
    if ((await seeding.ended).status !== 0) throw new Error(seeding.stderr);

    const start = performance.now();
    const cpuAtStart = process.cpuUsage();
    const rows: { settled: number; seconds: number; 'heap MB': number; 'resident MB': number }[] = [];
    let mostOut = 0;
    for (let settled = 0; settled < total; ) {
      await sleep(500);
      const { waiting, retrying, probing: out } = await countsNow();
      settled = total - waiting - retrying - out;
      mostOut = Math.max(mostOut, out, indexer.context.getAgletProxies().length - 1);
      if (settled < ((rows.length + 1) * total) / 10 && settled < total) continue;
      collect();
      const { heapUsed, rss } = process.memoryUsage();
      const [heap, resident] = [heapUsed, rss].map((bytes) => Math.round(bytes / 1e5) / 10);
      const seconds = Math.round((performance.now() - start) / 100) / 10;
      rows.push({ settled, seconds, 'heap MB': heap, 'resident MB': resident });
      console.error(`${settled} settled after ${seconds} s, with a heap of ${heap} MB`);
    }
    const seconds = (performance.now() - start) / 1000;
    const { user, system } = process.cpuUsage(cpuAtStart);
    await sleep(2000);
    const { scouting: html, rejected, silent, probing: outstanding } = await countsNow();
    const probesLeft = indexer.context.getAgletProxies().length - 1;
    const count = (...kinds: Kind[]): number => numbers.filter((number) => kinds.includes(kindOf(number))).length;
    const isRight = html === count('html', 'moved') && silent === count('silent');
    const heaps = rows.filter(({ settled }) => settled >= total / 5).map((row) => row['heap MB']);
    const growth = Math.max(...heaps) - heaps[0];

    console.table(rows);
    console.log(`${total} candidates in ${seconds.toFixed(0)} s: ${(total / seconds).toFixed(0)} a second`);
    console.log(
      `${html} serve HTML, ${rejected} rejected, ${silent} silent: ${isRight ? 'as' : 'NOT as'} they were made`,
    );
    console.log(`The indexer's CPU time: ${((user + system) / 1000 / total).toFixed(1)} ms for each`);
    console.log(`Heap growth after the first fifth: ${growth.toFixed(1)} MB (goal: under ${FLAT_MB} MB)`);
    console.log(
      `Outstanding: at most ${mostOut} of ${PROBES}; at the end ${outstanding}, and ${probesLeft} probe aglets`,
    );
    if (!isRight || growth >= FLAT_MB || mostOut > PROBES || outstanding + probesLeft > 0) process.exitCode = 1;
  } finally {
    await indexer.stop();
  }
}

if (process.argv[2] === 'stand-ins') await serveStandIns();
else {
  const standIns = fork(new URL(import.meta.url), ['stand-ins']);
  const [ports] = await once(standIns, 'message');
  await measure(Number(process.argv[2] ?? 100_000), ports).finally(() => standIns.kill());
}
