import { createHash, randomUUID } from 'node:crypto';
import { canBeWritten, type Delta, readDelta, rebuild, writeDelta } from '../deltas/delta.ts';
import { spansOf } from '../deltas/matcher.ts';
import { type Span, through } from '../deltas/spans.ts';
import { Table } from './table.ts';

/** From this many characters on, a state is stored here and not in its aglet's row. */
export const LARGE_STATE = 32 * 1024;
/** A chain starts anew with the whole state when it has this many steps, or they weigh half as much as the state. */
export const MAX_STEPS = 512;
/** A span is short to store, but each is followed through every earlier step. */
const SPAN_WEIGHT = 64;
export const MAX_ORIGINS = 8;
/** Of all the origins of one state. */
export const MAX_ORIGIN_SPANS = 1024;
const CACHE_BYTES = 64 * 2 ** 20;

/** An earlier state, which the aglet has left on that store, and what the present one still has of it. */
export interface Origin {
  store: string;
  /** Only names it. A hash of the state itself would let later hosts test guesses at what the aglet has erased. */
  hash: string;
  spans: Span[];
}

interface Step {
  number: number;
  /** Of the steps so far, but for the first. */
  weight: number;
  stamp: string;
}

export const hashOfState = (state: Buffer): string => createHash('sha256').update(state).digest('base64url');

/** For a query on `states`. */
const SIZE = '(SELECT size FROM state_steps WHERE id = states.id ORDER BY number DESC LIMIT 1)';
const JOINED = 'states CROSS JOIN aglets USING (id)';
/** The bytes of the large states of the owner `?1`: of the aglets that are present, and of those that have left. */
export const SIZES_BY_OWNER = `SELECT total(iif(snapshot IS NULL, 0, ${SIZE})) AS apart, total(iif(snapshot IS NULL, ${SIZE}, 0)) AS kept
                               FROM ${JOINED} WHERE states.owner = ?1`;

/**
 * Large states, each as a chain of deltas. One stays for a while when its aglet has left, in case that comes back.
 * The schema's triggers remove it when the aglet ends or its state becomes small.
 */
export class StateTable extends Table {
  /** The latest used last. A stamp tells whether the write that made an entry was stored. */
  readonly #cache = new Map<string, { stamp: string; state: Buffer }>();
  #cachedBytes = 0;

  read(id: string): Buffer {
    const stamp = this.#lastStep(id)?.stamp;
    if (!stamp) throw new Error(`The state of the aglet ${id} is missing from the store.`);
    const cached = this.#cache.get(id);
    return this.#remember(id, stamp, cached?.stamp === stamp ? cached.state : rebuild(this.#deltasAfter(id, -1)));
  }

  sizeOf(id: string): number {
    return this.db.count(`SELECT ${SIZE} FROM states WHERE id = ?`, id);
  }

  /** The aglet's row must be there. */
  write(id: string, state: Buffer): void {
    const last = this.#lastStep(id);
    const old = last && this.#readIfSound(id);
    if (!last || !old) {
      if (last) this.db.run('DELETE FROM states WHERE id = ?', id);
      this.db.run('INSERT INTO states (id, owner) SELECT id, owner FROM aglets WHERE id = ?', id);
      this.#addStep(id, state, 0, 0, writeDelta(state, []));
      return;
    }
    if (old.equals(state)) return;
    const spans = spansOf(state, old);
    const weight = spans.reduce((sum, [, , length]) => sum + SPAN_WEIGHT - length, last.weight + state.length);
    if (last.number < MAX_STEPS && weight <= state.length / 2) {
      this.#addStep(id, state, last.number + 1, weight, writeDelta(state, spans));
      return;
    }
    const origins = this.#originsOf(id).map((origin) => ({ ...origin, spans: through(spans, origin.spans) }));
    this.db.run('DELETE FROM state_steps WHERE id = ?', id);
    this.#addStep(id, state, 0, 0, writeDelta(state, []));
    this.setOrigins(id, origins);
  }

  /** Those of the state as it is now. They may come from anybody: a wrong one only fails to give the right hash. */
  setOrigins(id: string, origins: Origin[]): void {
    const size = this.sizeOf(id);
    const text = JSON.stringify(withinBounds(origins.filter(({ spans }) => canBeWritten(spans, size))));
    this.db.run(
      'UPDATE states SET origins = ?, origins_step = ? WHERE id = ?',
      text,
      this.#lastStep(id)?.number ?? 0,
      id,
    );
  }

  /** The aglet is leaving with this state, which becomes the first of its origins. */
  leave(id: string, store: string): { state: Buffer; origins: [Origin, ...Origin[]] } {
    const state = this.read(id);
    const hash = hashOfState(Buffer.from((this.#lastStep(id) as Step).stamp));
    this.db.run('UPDATE states SET hash = ? WHERE id = ?', hash, id);
    const others = this.#originsOf(id).filter((origin) => origin.store !== store);
    return { state, origins: [{ store, hash, spans: [[0, 0, state.length]] }, ...others] };
  }

  /** The state with which that owner's aglet has left, once only: each try would test a guess at what it holds. */
  takeBase({ id, owner }: { id: string; owner: string }, hop: number, hash: string): Buffer | undefined {
    const sql = `UPDATE states SET hash = NULL WHERE id = ?1 AND owner = ?2 AND hash = ?3
                 AND EXISTS (SELECT 1 FROM aglets WHERE id = ?1 AND status IN ('leaving', 'gone') AND hop < ?4)`;
    return this.db.run(sql, id, owner, hash, hop) > 0 ? this.read(id) : undefined;
  }

  /** Of that owner's aglets that have left, keep the latest states that fit in that many bytes. */
  trim(owner: string, room: number): void {
    const sql = `DELETE FROM states WHERE id IN (
      SELECT id FROM (SELECT id, sum(${SIZE}) OVER (ORDER BY changed_at DESC, id) AS sum FROM ${JOINED}
                      WHERE states.owner = ? AND snapshot IS NULL) WHERE sum > ?)`;
    this.db.run(sql, owner, room);
  }

  /** Of aglets that left before then. */
  forgetOld(before: number): void {
    const sql = `DELETE FROM states WHERE id IN (SELECT id FROM ${JOINED} WHERE snapshot IS NULL AND changed_at < ?)`;
    this.db.run(sql, before);
  }

  /** A damaged state that was only kept must not shut its aglet out. */
  #readIfSound(id: string): Buffer | undefined {
    try {
      return this.read(id);
    } catch (error) {
      if (error instanceof RangeError) return undefined;
      throw error;
    }
  }

  #originsOf(id: string): Origin[] {
    const sql = 'SELECT origins, origins_step AS step FROM states WHERE id = ?';
    const row = this.db.get(sql, id) as { origins: string; step: number };
    const origins: Origin[] = JSON.parse(row.origins);
    if (origins.length === 0) return origins;
    const since = this.#deltasAfter(id, row.step).reduce<Span[]>(
      (earlier, { copied }) => through(copied, earlier),
      [[0, 0, 2 ** 31]],
    );
    return origins.map((origin) => ({ ...origin, spans: through(since, origin.spans) }));
  }

  #lastStep(id: string): Step | undefined {
    return this.db.get('SELECT number, weight, stamp FROM state_steps WHERE id = ? ORDER BY number DESC LIMIT 1', id);
  }

  #deltasAfter(id: string, number: number): Delta[] {
    return this.db
      .column<Uint8Array>('SELECT delta FROM state_steps WHERE id = ? AND number > ? ORDER BY number', id, number)
      .map(({ buffer, byteOffset, length }) => readDelta(Buffer.from(buffer, byteOffset, length)));
  }

  #addStep(id: string, state: Buffer, number: number, weight: number, delta: Buffer): void {
    const stamp = randomUUID();
    this.db.run('INSERT INTO state_steps VALUES (?, ?, ?, ?, ?, ?)', id, number, state.length, weight, stamp, delta);
    this.#remember(id, stamp, state);
  }

  #remember(id: string, stamp: string, state: Buffer): Buffer {
    this.#cachedBytes += state.length - (this.#cache.get(id)?.state.length ?? 0);
    this.#cache.delete(id);
    this.#cache.set(id, { stamp, state });
    for (const [oldest, entry] of this.#cache) {
      if (this.#cachedBytes <= CACHE_BYTES) break;
      this.#cachedBytes -= entry.state.length;
      this.#cache.delete(oldest);
    }
    return state;
  }
}

/** As many as may travel, the latest first. One that has too many spans keeps its longest. */
export function withinBounds(origins: Origin[]): Origin[] {
  let room = MAX_ORIGIN_SPANS;
  return origins.slice(0, MAX_ORIGINS).flatMap((origin) => {
    const longest = origin.spans.toSorted((one, other) => other[2] - one[2]).slice(0, room);
    room -= longest.length;
    return longest.length > 0 ? { ...origin, spans: longest.sort((one, other) => one[0] - other[0]) } : [];
  });
}
