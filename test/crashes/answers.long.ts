import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { control } from '../../contexts/tools/control/control-client.ts';
import type { AgletProxy } from '../../lib/aglet-proxy.ts';
import { Message } from '../../lib/message.ts';
import { serialize } from '../../lib/serialization.ts';
import { useRuns } from '../support/command.ts';
import { eventually } from '../support/scratch.ts';
import { DOMAINS, useServers } from '../support/servers.ts';
import { ServerProcess } from './shuttles.ts';

const CODE = fileURLToPath(new URL('aglets/collector.ts', import.meta.url));
/** How many answers each kill waits for. */
const KILLS = [1, 15, 40, 90];

describe('a server that is killed under a stream of messages', () => {
  const launch = useRuns();
  const start = useServers();

  for (const domain of DOMAINS) {
    it(`has forgotten none that it answered, in the ${domain} domain`, async () => {
      const [home, victim] = [await start(), new ServerProcess(launch)];
      await victim.command('trust', home.server.id, '--domain', domain);
      await victim.command('trust', victim.folder.identity().owner, '--domain', domain);
      await victim.start();
      const settle = async (className: string | null, init?: unknown) =>
        (await home.context.createAglet(CODE, className, init)).dispatch(victim.url);
      const aglets = {
        plain: await settle(null),
        lingerer: await settle('Lingerer'),
        machine: await settle('Auction'),
        relay: await settle('Relay', await settle(null)),
      };
      const streams = Object.entries(aglets).map(([name, proxy]) => ({ name, proxy, answered: [] as number[] }));
      const fromAfar = (proxy: AgletProxy, number: number) => proxy.sendMessage(new Message('add', number));
      const byCommand = (proxy: AgletProxy, number: number) =>
        control(victim.folder, 'request', {
          id: String(proxy.getAgletID()),
          request: { op: 'message', kind: 'add', arg: serialize(number), type: Message.SYNCHRONOUS },
        });
      let last = 0;

      for (const [round, count] of KILLS.entries()) {
        let answers = 0;
        // The kill follows an answer at once, and comes for another aglet in each round.
        const flow = async (stream: (typeof streams)[number], send: typeof fromAfar) => {
          while (!victim.run.child.killed) {
            const number = ++last;
            try {
              await send(stream.proxy, number);
            } catch (error) {
              if (victim.run.child.killed) return;
              throw error;
            }
            stream.answered.push(number);
            if (stream === streams[round] && ++answers >= count) victim.run.child.kill('SIGKILL');
          }
        };
        await Promise.all(streams.flatMap((stream) => [flow(stream, fromAfar), flow(stream, byCommand)]));
        await victim.run.ended;
        await victim.start();

        for (const { name, proxy, answered } of streams) {
          const kept = await eventually(() => proxy.sendMessage<number[]>('all'));
          expect(
            answered.filter((number) => !kept.includes(number)),
            `what ${name} has forgotten`,
          ).to.eql([]);
          expect(new Set(kept).size, `the numbers of ${name}, each once`).to.equal(kept.length);
        }
      }
      for (const { name, answered } of streams) expect(answered, name).to.have.length.above(KILLS.length);
    });
  }
});
