import type { Digest } from '../../../lib/digest.ts';
import type { Delivery, Watch, WatchState } from './repository.ts';

// How watches are kept in the tables `watches` and `sites`, in either database.

export type WatchKey = Pick<Watch, 'site' | 'epoch'>;

export interface StateRow extends Pick<WatchState, 'seq' | 'checksum' | 'bytesReceived' | 'lastContact'> {
  watch: string;
  status: Digest['status'] | null;
  contract: string | null;
  fault: string | null;
  error: string | null;
  currentAt: number | null;
}

export const SELECT_STATES = `
  SELECT watch, seq, status, checksum, contract, fault, error,
    bytes_received AS "bytesReceived", last_contact AS "lastContact", current_at AS "currentAt"
  FROM watches JOIN sites USING (site)`;

export function toState({ watch, status, contract, fault, error, currentAt, ...counters }: StateRow): WatchState {
  return {
    watch: JSON.parse(watch),
    ...counters,
    status: status ?? undefined,
    contract: contract === null ? undefined : JSON.parse(contract),
    fault: fault ?? undefined,
    error: error ?? undefined,
    currentAt: currentAt ?? undefined,
  };
}

/** What a digest says of its watch. A null leaves its column as it is, except that it clears an error. */
export function newsIn(
  { status, contract, error, ageMs }: Digest,
  { at }: Delivery,
): Pick<StateRow, 'status' | 'contract' | 'error' | 'currentAt'> {
  return {
    // A heartbeat says nothing of how far a pass has come.
    status: status === 'alive' ? null : status,
    contract: contract ? JSON.stringify(contract) : null,
    error: error ?? (status === 'failed' ? 'The pass was cut short.' : null),
    currentAt: ageMs === undefined ? null : Math.max(Math.round(at - ageMs), 0),
  };
}
