import assert from 'node:assert/strict';
import path from 'node:path';
import { explore, TestNetwork } from '../../../contexts/tools/testing/index.ts';
import { Run } from '../../support/command.ts';
import { agletFile, scratchFolder } from '../../support/scratch.ts';
import type { Rig } from './rig.ts';

export async function timeLaboratory(rig: Rig, scale: number): Promise<void> {
  const cwd = scratchFolder();
  assert.equal((await new Run(['new', 'tour'], { cwd }).ended).status, 0);
  const file = path.join(cwd, 'tour/tour.ts');
  const hosts = Math.ceil(3 * scale);
  await rig.time('`run` of a new project', `${hosts} hosts`, 10, () =>
    rig.command('run', file, '--hosts', String(hosts), '--no-console'),
  );

  const states = 10 * scale;
  const machine = agletFile(`import { MachineAglet } from 'aglets';
    const stateAt = (place) => ['s' + place, { on: { onward: 's' + ((place + 1) % ${states}), back: 's' + (place >> 1) } }];
    export default class extends MachineAglet {
      define() {
        return { initial: 's0', states: Object.fromEntries(Array.from({ length: ${states} }, (_, place) => stateAt(place))) };
      }
    }`);
  await rig.time('`draw --svg`', `${states} states`, 10, () => rig.command('draw', machine, '--svg'));

  await timeCooperation(rig, 40 * scale);

  const seeds = 5 * scale;
  await rig.time('`explore`', `${seeds} seeds`, 10, () =>
    explore({ hosts: ['home', 'north', 'south'], seeds, faults: ['delay'] }, async (network) => {
      const aglet = await network.host('home').create(file);
      await network.advance(10_000);
      await network.heal();
      await network.advance(60_000);
      assert.equal(network.journeyOf(aglet).at(-1), 'home');
    }),
  );
}

async function timeCooperation(rig: Rig, count: number): Promise<void> {
  const network = await TestNetwork.start({ hosts: 1, domain: 'trusted' });
  const manager = await network.host('host1').create(path.join(import.meta.dirname, '../aglets/market.ts'), count);
  const size = `${count} aglets`;
  for (const [name, kind] of [
    ['Creating, registering and watching', 'hire'],
    ['Telling watchers of a directory entry', 'join'],
    ['A contract net', 'negotiate'],
  ]) {
    await rig.time(name, size, 10, async () => {
      await manager.sendMessage(kind);
      await network.advance(1);
    });
  }
  await network.stop();
}
