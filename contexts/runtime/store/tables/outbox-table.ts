import type { PortRef } from '../../../../lib/host-link.ts';
import type { SqlValue } from '../../../common/sqlite/database.ts';
import type { Manifest } from './audit-entry.ts';
import { type Backlog, fromJson, Table, toJson } from './table.ts';

/** `value` is serialized text, and `bytes` a parcel. */
export interface PostContent {
  type: 'value' | 'bytes';
  body: Uint8Array;
  /** It stays on this server. */
  manifest?: Manifest;
}

/** Posts keep their order in a queue. Each owner has its own, so that none can hold up another's. */
export interface PostQueue extends PortRef {
  owner: string;
}

export interface OutgoingPost extends PostQueue, PostContent {
  passport: string;
  hold?: string;
}

/** A post or an aglet in the outbox, without its content. */
export interface OutboxRow extends PostQueue {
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
  /** Why it stays until the operator releases it. */
  hold: string | null;
  /** The objections in spite of which the operator has released it. Absent unless it has been released. */
  waived?: string[];
  /** The last attempt under which a visitor's post was offered. */
  sentAttempt: number | null;
  manifest?: Manifest;
}

/** Whether the port may have a visitor's post already. */
export function mayHaveArrived({ attempt, sentAttempt }: OutboxRow): boolean {
  return sentAttempt === attempt;
}

export type QueuedPost = OutboxRow & Pick<OutgoingPost, 'passport' | 'body'>;

const ROW = `seq, attempt, owner, address, port, type, size, posted_at AS postedAt, aglet,
             offered_to AS offeredTo, offered_at AS offeredAt, refusal, hold, waived, sent_attempt AS sentAttempt, manifest`;
const WHOLE = `${ROW}, passport, body`;
const CONTENT = 'owner, address, port, passport, type, size, posted_at, aglet, body, manifest';
const ON_QUEUE = 'owner = ? AND address = ? AND port = ? AND refusal IS NULL AND hold IS NULL';

/** Posts and aglets that their ports have not acknowledged yet. */
export class OutboxTable extends Table {
  add({ owner, address, port, passport, type, body, manifest, hold }: OutgoingPost): void {
    this.db.run(
      `INSERT INTO outbox (${CONTENT}, hold) VALUES (?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)`,
      ...[owner, address, port, passport, type, body.length, this.db.now(), body, toJson(manifest), hold ?? null],
    );
  }

  /** The aglet itself stays in its own table. A trigger removes this entry when it is no longer posted. */
  addAglet({ owner, address, port }: PostQueue, id: string, passport: string, size: number, hold?: string): void {
    this.db.run(
      `INSERT INTO outbox (${CONTENT}, hold) VALUES (?, ?, ?, ?, 'aglet', ?, ?, ?, x'', NULL, ?)`,
      ...[owner, address, port, passport, size, this.db.now(), id, hold ?? null],
    );
  }

  /** Those on which something waits that is neither set aside nor held. */
  queues(): PostQueue[] {
    return this.db.all('SELECT DISTINCT owner, address, port FROM outbox WHERE refusal IS NULL AND hold IS NULL');
  }

  owners(): string[] {
    return this.db.column('SELECT DISTINCT owner FROM outbox');
  }

  first({ owner, address, port }: PostQueue): QueuedPost | undefined {
    return this.#select<QueuedPost>(WHOLE, `${ON_QUEUE} ORDER BY seq LIMIT 1`, owner, address, port)[0];
  }

  /** The next posts of its queue, as far as none is an aglet, and they fit into that room beside it. */
  following(first: QueuedPost, room: Backlog): QueuedPost[] {
    const { owner, address, port } = first;
    // A held post may be in doubt, and then none may pass it.
    if (room.count <= 0 || this.countHeld(owner) > 0) return [];
    const next = `seq = (SELECT min(seq) FROM outbox WHERE ${ON_QUEUE} AND seq > ?)
      AND aglet IS NULL AND size + length(passport) <= ?`;
    const posts: QueuedPost[] = [];
    for (let last = first, { size } = room; posts.length < room.count; posts.push(last)) {
      size -= last.size + last.passport.length;
      const [post] = this.#select<QueuedPost>(WHOLE, next, owner, address, port, last.seq, size);
      if (!post) break;
      last = post;
    }
    return posts;
  }

  /** The first held post before this one which its port may have already. */
  heldInDoubt({ owner, address, port, seq }: QueuedPost): QueuedPost | undefined {
    const condition = `seq = (SELECT min(seq) FROM outbox INDEXED BY outbox_held
      WHERE owner = ? AND address = ? AND port = ? AND hold IS NOT NULL AND sent_attempt = attempt AND seq < ?)`;
    return this.#select<QueuedPost>(WHOLE, condition, owner, address, port, seq)[0];
  }

  get(seq: number): OutboxRow | undefined {
    return this.#select(ROW, 'seq = ?', seq)[0];
  }

  holding(aglet: string): OutboxRow | undefined {
    return this.#select(ROW, 'aglet = ?', aglet)[0];
  }

  all(): OutboxRow[] {
    return this.#select(ROW, 'TRUE ORDER BY seq');
  }

  ownedBy(owner: string): OutboxRow[] {
    return this.#select(ROW, 'owner = ?', owner);
  }

  heldOf(owner: string): OutboxRow[] {
    return this.#select(ROW, 'owner = ? AND hold IS NOT NULL', owner);
  }

  /** Of that owner, or of all. */
  countHeld(owner?: string): number {
    const sql = 'SELECT count(*) FROM outbox WHERE hold IS NOT NULL AND owner = coalesce(?, owner)';
    return this.db.count(sql, owner ?? null);
  }

  /** Those with which the owner's posts here were made. */
  passportsOf(owner: string): string[] {
    return this.db.column('SELECT DISTINCT passport FROM outbox WHERE owner = ?', owner);
  }

  countOn({ owner, address, port }: PostQueue): number {
    return this.db.count(`SELECT count(*) FROM outbox WHERE ${ON_QUEUE}`, owner, address, port);
  }

  /** What is set aside or held counts too. */
  backlogOf(owner: string): Backlog {
    const sql = 'SELECT count(*) AS count, total(size) AS size FROM outbox WHERE owner = ?';
    return this.db.get(sql, owner) as Backlog;
  }

  backlog(): Backlog {
    return this.db.get('SELECT count(*) AS count, total(size) AS size FROM outbox') as Backlog;
  }

  markOffered(seq: number, store: string, address: string): void {
    this.db.run('UPDATE outbox SET offered_to = ?, offered_at = ? WHERE seq = ?', store, address, seq);
  }

  markSent(seq: number): void {
    this.db.run('UPDATE outbox SET sent_attempt = attempt WHERE seq = ?', seq);
  }

  /** No store has it, so it may be offered to any. */
  markWithdrawn(seq: number): void {
    this.db.run('UPDATE outbox SET attempt = attempt + 1, offered_to = NULL, offered_at = NULL WHERE seq = ?', seq);
  }

  setAside(seq: number, refusal: string): void {
    this.db.run('UPDATE outbox SET refusal = ? WHERE seq = ?', refusal, seq);
  }

  hold(seq: number, reason: string): void {
    this.db.run('UPDATE outbox SET hold = ?, waived = NULL WHERE seq = ?', reason, seq);
  }

  holdPostedWith(passport: string, reason: string): void {
    this.db.run('UPDATE outbox SET hold = coalesce(hold, ?), waived = NULL WHERE passport = ?', reason, passport);
  }

  /** One that may have arrived keeps its number, by which the port knows a repeat. No later post has passed it. */
  release(post: OutboxRow, waived: string[]): void {
    this.db.run('UPDATE outbox SET hold = NULL, waived = ? WHERE seq = ?', JSON.stringify(waived), post.seq);
    if (!mayHaveArrived(post)) this.requeue(post.seq);
  }

  /** It needs a new number: the port may have had later ones, and would take it for a repeat. */
  requeue(seq: number): void {
    this.db.run(`INSERT INTO outbox (${CONTENT}, waived) SELECT ${CONTENT}, waived FROM outbox WHERE seq = ?`, seq);
    this.remove(seq);
  }

  remove(seq: number): void {
    this.db.run('DELETE FROM outbox WHERE seq = ?', seq);
  }

  #select<Row extends OutboxRow>(columns: string, condition: string, ...parameters: SqlValue[]): Row[] {
    const sql = `SELECT ${columns} FROM outbox WHERE ${condition}`;
    const rows = this.db.all<{ manifest: string | null; waived: string | null }>(sql, ...parameters);
    return rows.map((row) => ({ ...row, manifest: fromJson(row.manifest), waived: fromJson(row.waived) }) as Row);
  }
}
