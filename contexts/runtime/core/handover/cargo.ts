import { readDelta, rebuild, wholeDelta, writeDelta } from '../../store/deltas/delta.ts';
import type { Store } from '../../store/store.ts';
import { hashOfState, withinBounds } from '../../store/tables/state-table.ts';
import type { Needs } from '../needs.ts';
import type { RequestOf } from '../network/wire.ts';

// How a snapshot travels. A large state tells what it still has of those that it has left on other servers, so that
// whichever server sends it back to one of them need send only the rest.

/** More would weigh as much as they save, and take the receiver's thread long. */
const MAX_SPANS = 65_536;
/** In UTF-8. */
const MAX_BYTES_PER_CHARACTER = 3;

export type Hashes = NonNullable<Cargo['delta']>;

/** A DISPATCH's payload, and its fields that concern that. */
export interface Cargo extends Pick<RequestOf<'DISPATCH'>, 'delta' | 'origins'> {
  payload: Buffer;
  /** Beside a delta: the payload for a server that cannot use it. */
  whole?(): Buffer;
}

/** Call it in the commit that freezes the aglet. The stores are named as peers know them. */
export function packCargo(store: Store, id: string, snapshot: string, from: string, to: string): Cargo {
  const head = store.aglets.headIfLarge(snapshot);
  if (!head) return { payload: Buffer.from(snapshot) };
  const left = store.states.leave(id, from);
  const origins = withinBounds(left.origins.filter((origin) => origin.store !== to));
  const base = left.origins.find((origin) => origin.store === to);
  const delta = base && base.spans.length <= MAX_SPANS && writeDelta(left.state, base.spans);
  const after = (rest: Buffer): Buffer => Buffer.concat([Buffer.from(head), rest]);
  const whole = (): Buffer => after(left.state);
  if (!delta || delta.length >= left.state.length) return { origins, payload: whole() };
  return { origins, delta: { base: base.hash, hash: hashOfState(left.state) }, payload: after(delta), whole };
}

/** The snapshot that was packed as a delta. Throws if that cannot be had here. */
export async function unpackDelta(
  { store, limits }: Needs<'store' | 'limits'>,
  aglet: { id: string; owner: string },
  hop: number,
  hashes: Hashes,
  payload: Buffer,
): Promise<string> {
  const base = await store.commit(() => store.states.takeBase(aglet, hop, hashes.base), { mayBeLost: true });
  if (!base) throw new Error('Its base is not here.');
  const start = payload.indexOf('\n') + 1;
  const delta = readDelta(payload.subarray(start), MAX_SPANS);
  if (delta.size > limits.stateSize * MAX_BYTES_PER_CHARACTER) throw new Error('It is too large.');
  const state = rebuild([wholeDelta(base), delta]);
  if (hashOfState(state) !== hashes.hash) throw new Error('It gives another state.');
  return payload.toString('utf8', 0, start) + state.toString();
}
