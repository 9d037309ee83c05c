import { messageOf } from '../../lib/error-record.ts';
import type { Needs } from './services/needs.ts';
import { purgeCleared } from './services/storage/storage-calls.ts';

/** Remove the records that have been kept long enough: now, and at intervals until the server stops. */
export async function keepSweeping(
  parts: Needs<'operator' | 'store' | 'clock' | 'limits' | 'events' | 'audit' | 'isStopping'>,
): Promise<void> {
  const { store, operator, limits, clock, audit, events } = parts;
  const before = clock.now() - limits.retentionMs;
  clock.after(limits.sweepEveryMs, () => void keepSweeping(parts));
  try {
    await store.commit(() => {
      store.storage.forgetAbandoned(before);
      store.settlements.forgetOld(before);
      store.aglets.forgetTraces(before, operator.owner);
      store.states.forgetOld(clock.now() - limits.keptStateMs);
      store.bundles.forgetUnused(before);
      store.logs.forgetOld(before);
      store.classroom.forgetEnded(before);
      audit.forgetOld();
    });
    await purgeCleared(parts);
  } catch (error) {
    events.log(`Old records could not be removed: ${messageOf(error)}`, 'warn');
  }
}
