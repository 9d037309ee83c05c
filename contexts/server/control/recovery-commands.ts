import type { Runtime } from '../../runtime/runtime.ts';
import type { Whereabouts } from '../../runtime/services/recovery/tracer.ts';
import type { TransferInDoubt } from '../../runtime/services/recovery/transfers.ts';
import type { RestoredAglet } from '../../runtime/store/tables/restoration-table.ts';
import type { Settlement } from '../../runtime/store/tables/settlement-table.ts';

export type RecoveryCommands = ReturnType<typeof recoveryCommands>;

export function recoveryCommands({ tracer, transfers, restored }: Runtime) {
  return {
    where: ({ id, from }: { id: string; from?: string }): Promise<Whereabouts> => tracer.where(id, from),
    transfers: async (_args: object): Promise<TransferInDoubt[]> => transfers.inDoubt(),
    settle: ({ id, settlement }: { id: string; settlement: Settlement }): Promise<TransferInDoubt> =>
      transfers.settle(id, settlement),
    restored: async (_args: object): Promise<RestoredAglet[]> => restored.list(),
    releaseRestored: ({ id }: { id: string }): Promise<void> => restored.release(id),
    discardRestored: ({ id }: { id: string }): Promise<void> => restored.discard(id),
  };
}
