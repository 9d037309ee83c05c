import { setTimeout as sleep } from 'node:timers/promises';
import type { SiteStatus } from '../../../contexts/indexer/reports/reports.ts';
import { POLL_MS, type Rig, type Server, STALL_MS, secondsSince } from './rig.ts';

export interface TakeOver {
  /** The sites that the killed member held. */
  orphans: SiteStatus[];
  report: string;
}

/** Kills the member that holds most sites, and waits until the other has gone on with them. */
export async function takeOver(rig: Rig, siteSize: number): Promise<TakeOver> {
  const before = await rig.statusOf();
  const isHeldBy = ({ port }: Server, { member }: SiteStatus): boolean =>
    member !== undefined && new URL(member).port === String(port);
  const heldBy = (member: Server): SiteStatus[] => before.filter((status) => isHeldBy(member, status));
  const [victim, heir] = rig.members.toSorted((a, b) => heldBy(b).length - heldBy(a).length);
  const orphans = heldBy(victim);
  const killedAt = performance.now();
  await rig.kill(victim);

  const timeUntil = async (isSo: () => Promise<boolean>): Promise<number> => {
    while (!(await isSo())) {
      if (performance.now() - killedAt > STALL_MS) throw new Error(`The sites of ${victim.name} were not taken over.`);
      await sleep(POLL_MS);
    }
    return secondsSince(killedAt);
  };
  const records = await Promise.all(orphans.map(({ site }) => rig.repository.site(site)));
  const unfinished = records.flatMap((record) => (record && record.pages < siteSize ? record : []));
  const haveGoneOn = async (): Promise<boolean> => {
    const bytes = new Map((await rig.repository.watches()).map((state) => [state.watch.site, state.bytesReceived]));
    return unfinished.every(({ watch, bytesReceived }) => (bytes.get(watch.site) ?? 0) > bytesReceived);
  };
  const [held, resumed] = await Promise.all([
    timeUntil(async () => (await rig.statusOf(orphans)).every((status) => isHeldBy(heir, status))),
    timeUntil(haveGoneOn),
  ]);
  const report =
    `${victim.name} had ${orphans.length} sites. All had a live holder after ${held.toFixed(1)} s, ` +
    `and each of the ${unfinished.length} unfinished ones had had a digest applied after ${resumed.toFixed(1)} s`;
  return { orphans, report };
}
