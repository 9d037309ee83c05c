import { Passport } from '../../../atp/identity/passport.ts';
import { residentRow } from '../../../contexts/runtime/core/operations/aglet-factory.ts';
import type { Rig } from './rig.ts';

export interface Growth {
  /** Bytes for each aglet. */
  resident: number;
  heap: number;
}

const LITTER = 250;

/** What each further active aglet adds to a host. The first `count` are not counted: they also fill its caches. */
export async function memoryPerIdleAglet(rig: Rig, count: number): Promise<number> {
  const [host] = rig.hosts;
  const parent = await rig.runnerAt(host);
  const residentAfterBreeding = async (): Promise<number> => {
    for (let born = 0; born < count; born += LITTER) await parent.sendMessage(rig.message('breed', LITTER));
    return (await host.usage('collect')).rss;
  };
  const before = await residentAfterBreeding();
  return ((await residentAfterBreeding()) - before) / count;
}

/** Starts a host with one inactive aglet, and again with `count` copies of it written into its store. */
export async function inactiveCrowd(rig: Rig, count: number): Promise<Growth & { startMs: number }> {
  const [host] = rig.hosts;
  const original = await rig.runnerAt(host);
  await original.deactivate();
  await host.stop();
  await host.start();
  const before = await host.usage('collect');
  await host.stop();

  const idOf = (copy: number): string => copy.toString(16).padStart(16, '0');
  const identity = rig.ownerFolder.identity();
  await host.edit(({ aglets }) => {
    const id = String(original.getAgletID());
    const parent = Passport.verify(aglets.get(id)?.passport ?? '');
    const { className, home, createdAt } = parent;
    const checkpoint = aglets.checkpointOf(id);
    for (let copy = 1; copy <= count; copy++) {
      const passport = parent.forOffspring(identity, { id: idOf(copy), className, home, createdAt });
      aglets.putHere({ ...residentRow(passport, '', 1, checkpoint), activity: 'inactive' });
    }
  });
  const startMs = await host.start();
  const after = await host.usage('collect');

  // The copies are real aglets only if one of them wakes and answers.
  const last = rig.proxyAt(host, idOf(count));
  await last.activate();
  await last.sendMessage('hops');
  return { startMs, resident: (after.rss - before.rss) / count, heap: (after.heapUsed - before.heapUsed) / count };
}
