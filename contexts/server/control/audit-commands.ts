import type { CommandRun } from '../../common/control-protocol.ts';
import { deferred } from '../../common/time/deferred.ts';
import type { AuditLog } from '../../runtime/services/audit/audit-log.ts';
import type { AuditFilter } from '../../runtime/store/tables/audit-table.ts';

export type AuditCommands = {
  /** Its items are `AuditEntry`s, oldest first. Without `limit`, all that match. */
  audit(args: Omit<AuditFilter, 'limit'> & { limit?: number; follow?: boolean }, run: CommandRun): Promise<void>;
};

const BATCH_SIZE = 100;

export function auditCommands(log: AuditLog): AuditCommands {
  return {
    async audit({ limit, follow, ...filter }, { item, signal }) {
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
