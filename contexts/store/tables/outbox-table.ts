import type { PortRef } from '../../../lib/host-link.ts';
import type { Database } from '../sqlite/database.ts';

/** `value` is serialized text, and `bytes` a parcel. */
export interface PostContent {
  type: 'value' | 'bytes';
  body: Uint8Array;
}

/** Posts keep their order along a route. Each owner has its own, so that none can hold up another's. */
export interface Route extends PortRef {
  owner: string;
}

export interface OutgoingPost extends Route, PostContent {
  passport: string;
}

/** A post or an aglet in the outbox, without its content. */
export interface OutboxRow extends Route {
  seq: number;
  attempt: number;
  type: PostContent['type'] | 'aglet';
  size: number;
  postedAt: number;
  aglet: string | null;
  /** For a port that is known by name: the store that may have the post already, and its address. */
  offeredTo: string | null;
  offeredAt: string | null;
  /** Why it has been set aside. */
  refusal: string | null;
}

export type QueuedPost = OutboxRow & Pick<OutgoingPost, 'passport' | 'body'>;

const ROW = `seq, attempt, owner, address, port, type, size, posted_at AS postedAt, aglet,
             offered_to AS offeredTo, offered_at AS offeredAt, refusal`;
const CONTENT = 'owner, address, port, passport, type, size, posted_at, aglet, body';
const ON_ROUTE = 'owner = ? AND address = ? AND port = ? AND refusal IS NULL';

/** Posts and aglets that their ports have not acknowledged yet. */
export class OutboxTable {
  readonly #db: Database;
  readonly #now: () => number;

  constructor(db: Database, now: () => number) {
    this.#db = db;
    this.#now = now;
  }

  add({ owner, address, port, passport, type, body }: OutgoingPost): void {
    this.#db.run(
      `INSERT INTO outbox (${CONTENT}) VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?)`,
      ...[owner, address, port, passport, type, body.length, this.#now(), body],
    );
  }

  /** The aglet itself stays in its own table. A trigger removes this entry when it is no longer posted. */
  addAglet({ owner, address, port }: Route, id: string, passport: string, size: number): void {
    this.#db.run(
      `INSERT INTO outbox (${CONTENT}) VALUES (?, ?, ?, ?, 'aglet', ?, ?, ?, x'')`,
      ...[owner, address, port, passport, size, this.#now(), id],
    );
  }

  /** Those on which something waits that has not been set aside. */
  routes(): Route[] {
    return this.#db.all('SELECT DISTINCT owner, address, port FROM outbox WHERE refusal IS NULL');
  }

  first({ owner, address, port }: Route): QueuedPost | undefined {
    const sql = `SELECT ${ROW}, passport, body FROM outbox WHERE ${ON_ROUTE} ORDER BY seq LIMIT 1`;
    return this.#db.get(sql, owner, address, port);
  }

  get(seq: number): OutboxRow | undefined {
    return this.#db.get(`SELECT ${ROW} FROM outbox WHERE seq = ?`, seq);
  }

  holding(aglet: string): OutboxRow | undefined {
    return this.#db.get(`SELECT ${ROW} FROM outbox WHERE aglet = ?`, aglet);
  }

  all(): OutboxRow[] {
    return this.#db.all(`SELECT ${ROW} FROM outbox ORDER BY seq`);
  }

  countOn({ owner, address, port }: Route): number {
    const sql = `SELECT count(*) AS count FROM outbox WHERE ${ON_ROUTE}`;
    return this.#db.get<{ count: number }>(sql, owner, address, port)?.count ?? 0;
  }

  /** What is set aside counts too. */
  backlogOf(owner: string): { count: number; size: number } {
    const sql = 'SELECT count(*) AS count, total(size) AS size FROM outbox WHERE owner = ?';
    return this.#db.get(sql, owner) as { count: number; size: number };
  }

  markOffered(seq: number, store: string, address: string): void {
    this.#db.run('UPDATE outbox SET offered_to = ?, offered_at = ? WHERE seq = ?', store, address, seq);
  }

  /** No store has it, so it may be offered to any. */
  markWithdrawn(seq: number): void {
    this.#db.run('UPDATE outbox SET attempt = attempt + 1, offered_to = NULL, offered_at = NULL WHERE seq = ?', seq);
  }

  setAside(seq: number, refusal: string): void {
    this.#db.run('UPDATE outbox SET refusal = ? WHERE seq = ?', refusal, seq);
  }

  /** It needs a new number: the port may have had later ones, and would take it for a repeat. */
  requeue(seq: number): void {
    this.#db.run(`INSERT INTO outbox (${CONTENT}) SELECT ${CONTENT} FROM outbox WHERE seq = ?`, seq);
    this.remove(seq);
  }

  remove(seq: number): void {
    this.#db.run('DELETE FROM outbox WHERE seq = ?', seq);
  }
}
