import { messageOf } from '../../lib/error-record.ts';
import type { Environment } from './core/environment.ts';
import { purgeCleared } from './services/storage/purge.ts';

/** Remove the records that have been kept long enough: now, and at intervals until the server stops. */
export async function keepSweeping(environment: Environment): Promise<void> {
  const { store, identity, limits, clock, audit, events } = environment;
  const before = clock.now() - limits.retentionMs;
  clock.after(limits.sweepEveryMs, () => void keepSweeping(environment));
  try {
    await store.commit(() => {
      store.storage.forgetAbandoned(before);
      store.settlements.forgetOld(before);
      store.aglets.forgetTraces(before, identity.owner);
      store.bundles.forgetUnused(before);
      store.logs.forgetOld(before);
      store.classroom.forgetEnded(before);
      audit.forgetOld();
    });
    await purgeCleared(environment);
  } catch (error) {
    events.log(`Old records could not be removed: ${messageOf(error)}`, 'warn');
  }
}
