import type { CommandRun } from '../../common/control-protocol.ts';
import { deferred } from '../../common/time/deferred.ts';
import type { AuditLog } from '../../runtime/services/audit/audit-log.ts';
import type { AuditFilter } from '../../runtime/store/tables/audit-table.ts';

export type AuditCommands = ReturnType<typeof auditCommands>;

const BATCH_SIZE = 100;

export function auditCommands(log: AuditLog) {
  return {
    /** Its items are `AuditEntry`s, oldest first. Without `limit`, all that match. */
    async audit(
      { limit, follow, ...filter }: Omit<AuditFilter, 'limit'> & { limit?: number; follow?: boolean },
      { item, signal }: CommandRun,
    ): Promise<void> {
      let after = filter.after ?? (limit === undefined ? 0 : await seqBeforeLast(log, { ...filter, limit }));
      let news = deferred();
      const stopListening = log.listen(() => news.resolve());
      signal.addEventListener('abort', () => news.resolve());
      try {
        while (!signal.aborted) {
          const entries = await log.list({ ...filter, after, limit: BATCH_SIZE });
          // Entries that the filter has passed over need not be looked at again.
          after = entries.at(-1)?.seq ?? log.lastSeq();
          for (const entry of entries) await item(entry);
          if (entries.length > 0) continue;
          if (!follow) return;
          await news.promise;
          news = deferred();
        }
      } finally {
        stopListening();
      }
    },
  };
}

async function seqBeforeLast(log: AuditLog, filter: AuditFilter): Promise<number> {
  const [oldest] = await log.list(filter);
  return (oldest?.seq ?? 1) - 1;
}
