import type { Runtime } from '../../runtime/runtime.ts';
import type { Whereabouts } from '../../runtime/services/recovery/tracer.ts';
import type { TransferInDoubt } from '../../runtime/services/recovery/transfers.ts';
import type { RestoredAglet } from '../../runtime/store/tables/restoration-table.ts';
import type { Settlement } from '../../runtime/store/tables/settlement-table.ts';

export type RecoveryCommands = {
  where(args: { id: string; from?: string }): Promise<Whereabouts>;
  transfers(args: object): Promise<TransferInDoubt[]>;
  settle(args: { id: string; settlement: Settlement }): Promise<TransferInDoubt>;
  restored(args: object): Promise<RestoredAglet[]>;
  releaseRestored(args: { id: string }): Promise<void>;
  discardRestored(args: { id: string }): Promise<void>;
};

export function recoveryCommands({ tracer, transfers, restored }: Runtime): RecoveryCommands {
  return {
    where: ({ id, from }) => tracer.where(id, from),
    transfers: async () => transfers.inDoubt(),
    settle: ({ id, settlement }) => transfers.settle(id, settlement),
    restored: async () => restored.list(),
    releaseRestored: ({ id }) => restored.release(id),
    discardRestored: ({ id }) => restored.discard(id),
  };
}
