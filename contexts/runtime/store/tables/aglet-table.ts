import { SIZES_BY_OWNER, type StateTable } from './state-table.ts';
import { fromJson, Table, toJson } from './table.ts';

export type Custody = 'here' | 'leaving' | 'gone' | 'disposed';
export type Activity = 'active' | 'inactive' | 'quarantined' | 'posted';
export type OwedCallback = 'onCreation' | 'onClone' | 'onArrival' | 'onActivation';

export interface AgletSummary {
  id: string;
  status: Custody;
  activity: Activity;
  hop: number;
  context: string;
  owner: string;
  className: string;
  home: string;
}

export interface AgletRow extends AgletSummary {
  destination: string | null;
  peer: string | null;
  seq: number | null;
  changedAt: number;
  passport: string;
}

export type CustodyRow = Pick<AgletRow, 'status' | 'activity' | 'hop' | 'context' | 'passport'>;

/** What an aglet goes on from. */
export interface Checkpoint {
  snapshot: string;
  owed: OwedCallback;
  subscriptions: string[];
}

export interface NewResident extends Omit<AgletSummary, 'status'>, Omit<Checkpoint, 'subscriptions'> {
  bundle: string;
  passport: string;
  /** Another aglet has cloned or created it. */
  isClone?: boolean;
}

/** What one owner has here. `size` is the bytes of its snapshots. */
export interface Holdings {
  aglets: number;
  clones: number;
  size: number;
  /** The bytes of the states that are kept of its aglets that have left. */
  kept: number;
}

export interface Transfer {
  id: string;
  destination: string;
  peer: string;
  seq: number;
}

/** A transfer as it begins. */
export interface Frozen extends Transfer {
  /** The lowest number towards that peer that has no verdict. */
  floor: number;
  /** How many receipts that peer must keep already. The numbers cannot tell, since they leap at a start. */
  span: number;
}

/** Another host's word that an aglet was disposed of there. It is only shown: custody never depends on it. */
export interface Ending {
  host: string;
  hop: number;
  since: number;
}

const SUMMARY = 'id, status, activity, hop, context, owner, class_name AS className, home';
const PRESENT = `status IN ('here', 'leaving')`;
const AWAY = `status = 'gone' AND ending IS NULL AND owner = ?`;
const FORGET_STATE = 'snapshot = NULL, subscriptions = NULL, wake_at = NULL';

/** Who has custody of each aglet that this server has known, and the checkpoints of those that are here. */
export class AgletTable extends Table {
  readonly #states: StateTable;
  readonly #largeState: number;

  constructor(db: Table['db'], states: StateTable, largeState: number) {
    super(db);
    this.#states = states;
    this.#largeState = largeState;
  }

  get(id: string): AgletRow | undefined {
    return this.db.get(
      `SELECT ${SUMMARY}, destination, peer, seq, changed_at AS changedAt, passport FROM aglets WHERE id = ?`,
      id,
    );
  }

  custodyOf(id: string): CustodyRow | undefined {
    return this.db.getUntilCommit('SELECT status, activity, hop, context, passport FROM aglets WHERE id = ?', id);
  }

  /** Like `custodyOf`, it is asked before every message to another server. */
  traceOf(id: string): Pick<AgletRow, 'status' | 'destination' | 'home' | 'hop'> | undefined {
    return this.db.getUntilCommit('SELECT status, destination, home, hop FROM aglets WHERE id = ?', id);
  }

  checkpointOf(id: string): Checkpoint {
    const row = this.db.get<{ snapshot: string; owed: OwedCallback; subscriptions: string | null; isApart: number }>(
      'SELECT snapshot, owed, subscriptions, is_apart AS isApart FROM aglets WHERE id = ? AND snapshot IS NOT NULL',
      id,
    );
    if (!row) throw new Error(`The aglet ${id} has no checkpoint here.`);
    const snapshot = row.isApart ? row.snapshot + this.#states.read(id).toString() : row.snapshot;
    return { snapshot, owed: row.owed, subscriptions: JSON.parse(row.subscriptions ?? '[]') };
  }

  /** A snapshot's first line, if the state that follows it is so large that it is stored apart. */
  headIfLarge(snapshot: string): string | undefined {
    const length = snapshot.length < this.#largeState ? 0 : snapshot.indexOf('\n') + 1;
    return length > 0 && snapshot.length - length >= this.#largeState ? snapshot.slice(0, length) : undefined;
  }

  present(): AgletSummary[] {
    return this.db.all(`SELECT ${SUMMARY} FROM aglets WHERE ${PRESENT} ORDER BY rowid`);
  }

  presentIds(): string[] {
    return this.db.column(`SELECT id FROM aglets WHERE ${PRESENT} ORDER BY rowid`);
  }

  /** That owner's aglets that have left this server and are not known to have ended, the latest first. */
  away(owner: string, limit: number): (AgletSummary & { destination: string })[] {
    const sql = `SELECT ${SUMMARY}, destination FROM aglets WHERE ${AWAY} ORDER BY changed_at DESC LIMIT ?`;
    return this.db.all(sql, owner, limit);
  }

  countAway(owner: string): number {
    return this.db.count(`SELECT count(*) FROM aglets WHERE ${AWAY}`, owner);
  }

  /** That owner's aglets that were disposed of, the latest first. `host` is null for this server. */
  ended(owner: string, limit: number): (AgletSummary & { host: string | null })[] {
    return this.db.all(
      `SELECT ${SUMMARY}, ending ->> 'host' AS host FROM aglets WHERE owner = ? AND (status = 'disposed' OR ending NOT NULL)
       ORDER BY coalesce(ending ->> 'since', changed_at) DESC LIMIT ?`,
      owner,
      limit,
    );
  }

  endingOf(id: string): Ending | undefined {
    return fromJson(this.db.value('SELECT ending FROM aglets WHERE id = ?', id));
  }

  /** Not for one that has come back meanwhile, or that a late verdict may yet bring back. */
  setEnding(id: string, ending: Ending | undefined): void {
    const sql = `UPDATE aglets SET ending = ? WHERE id = ? AND status = 'gone' AND snapshot IS NULL`;
    this.db.run(sql, toJson(ending), id);
  }

  holdingsOf(owner: string): Holdings {
    const sql = `SELECT aglets, clones, size + apart AS size, kept FROM holdings, (${SIZES_BY_OWNER}) WHERE owner = ?1`;
    return this.db.get<Holdings>(sql, owner) ?? { aglets: 0, clones: 0, size: 0, kept: 0 };
  }

  owners(): string[] {
    return this.db.column('SELECT owner FROM holdings WHERE aglets > 0');
  }

  stateSizeOf(id: string): number {
    return this.db.count('SELECT octet_length(snapshot) FROM aglets WHERE id = ?', id) + this.#states.sizeOf(id);
  }

  countByState(): { state: string; count: number }[] {
    const state = `iif(status = 'leaving', status, activity)`;
    return this.db.all(`SELECT ${state} AS state, count(*) AS count FROM aglets WHERE ${PRESENT} GROUP BY state`);
  }

  /** The contexts that hold aglets. */
  contexts(): string[] {
    return this.db.column(`SELECT DISTINCT context FROM aglets WHERE ${PRESENT}`);
  }

  /** Those that a starting server must see to. */
  activeOrLeaving(): string[] {
    return this.db.column(
      `SELECT id FROM aglets WHERE (status = 'here' AND activity = 'active') OR status = 'leaving' ORDER BY rowid`,
    );
  }

  inactiveSubscribers(context: string, kind: string): AgletSummary[] {
    return this.db.all(
      `SELECT ${SUMMARY} FROM aglets WHERE subscriptions IS NOT NULL AND context = ? AND activity != 'active'
       AND status != 'gone' AND EXISTS (SELECT 1 FROM json_each(subscriptions) WHERE value = ?)`,
      context,
      kind,
    );
  }

  /** Inside a string the quotes would be escaped, so only a field of the snapshot's first line matches. */
  offeringServices(): string[] {
    const isOffering = `instr(snapshot, '"services":') BETWEEN 1 AND instr(snapshot || char(10), char(10))`;
    return this.db.column(`SELECT id FROM aglets WHERE ${PRESENT} AND ${isOffering} ORDER BY rowid`);
  }

  /** The plus keeps SQLite from the index of status, by which it would read every aglet that is here. */
  nextWake(): number | undefined {
    const sql = `SELECT wake_at FROM aglets WHERE wake_at IS NOT NULL AND +status = 'here' ORDER BY wake_at LIMIT 1`;
    return this.db.value<number>(sql);
  }

  dueToWake(limit: number): string[] {
    return this.db.column(
      `SELECT id FROM aglets WHERE wake_at <= ? AND +status = 'here' ORDER BY wake_at LIMIT ?`,
      this.db.now(),
      limit,
    );
  }

  /** Replaces whatever was known about that id. */
  putHere(aglet: NewResident): void {
    const { id, activity, hop, context, owner, bundle, className, home, owed, passport, snapshot } = aglet;
    const head = this.headIfLarge(snapshot);
    // REPLACE fires no trigger for the row that it removes.
    this.db.run('UPDATE aglets SET snapshot = NULL WHERE id = ? AND snapshot IS NOT NULL', id);
    this.db.run(
      `REPLACE INTO aglets (id, status, activity, hop, context, owner, bundle, class_name, home, changed_at, owed, passport, snapshot, is_clone, is_apart)
       VALUES (?, 'here', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ...[id, activity, hop, context, owner, bundle, className, home, this.db.now(), owed, passport, head ?? snapshot],
      Number(aglet.isClone ?? false),
      Number(head !== undefined),
    );
    if (head) this.#states.write(id, Buffer.from(snapshot.slice(head.length)));
  }

  /** Writes nothing if it has that one already, or is no longer here. */
  saveCheckpoint(id: string, { snapshot, owed, subscriptions }: Checkpoint): void {
    const kinds = subscriptions.length > 0 ? JSON.stringify(subscriptions) : null;
    const sql = `UPDATE aglets SET snapshot = ?1, owed = ?2, subscriptions = ?3, is_apart = ?4
                 WHERE id = ?5 AND status = 'here' AND (snapshot, owed, subscriptions, is_apart) IS NOT (?1, ?2, ?3, ?4)`;
    const head = this.headIfLarge(snapshot);
    this.db.run(sql, head ?? snapshot, owed, kinds, Number(head !== undefined), id);
    if (head && this.custodyOf(id)?.status === 'here') this.#states.write(id, Buffer.from(snapshot.slice(head.length)));
  }

  /** If it has that status: for the aglet itself, or for the trace of it. */
  setCode(passport: { id: string; bundle: string; className: string }, status: Custody): void {
    const sql = 'UPDATE aglets SET passport = ?, bundle = ?, class_name = ? WHERE id = ? AND status = ?';
    this.db.run(sql, String(passport), passport.bundle, passport.className, passport.id, status);
  }

  setActivity(id: string, activity: Activity, wakeAt: number | null = null): void {
    this.db.run('UPDATE aglets SET activity = ?, wake_at = ? WHERE id = ?', activity, wakeAt, id);
  }

  markDisposed(id: string): void {
    const sql = `UPDATE aglets SET status = 'disposed', changed_at = ?, ${FORGET_STATE} WHERE id = ?`;
    this.db.run(sql, this.db.now(), id);
  }

  /** Step 2 of a hand-over. A number is never used twice. */
  freeze(id: string, destination: string, peer: string): Frozen {
    const { seq, ordinal, floor, first } = this.db.get(
      `SELECT next_seq AS seq, coalesce((SELECT transfers FROM destinations WHERE peer = ?1), 0) + 1 AS ordinal, first,
         min(next_seq, coalesce(lowest, next_seq), coalesce((SELECT min(seq) FROM settlements WHERE peer = ?1), next_seq)) AS floor
       FROM self, (SELECT min(seq) AS lowest, min(ordinal) AS first FROM aglets WHERE status = 'leaving' AND peer = ?1)`,
      peer,
    ) as { seq: number; ordinal: number; floor: number; first: number | null };
    this.db.run('UPDATE self SET next_seq = next_seq + 1');
    this.db.run('INSERT INTO destinations VALUES (?1, ?2) ON CONFLICT DO UPDATE SET transfers = ?2', peer, ordinal);
    const sql = `UPDATE aglets SET status = 'leaving', destination = ?, peer = ?, seq = ?, ordinal = ?, changed_at = ?
                 WHERE id = ? AND status = 'here'`;
    if (this.db.run(sql, destination, peer, seq, ordinal, this.db.now(), id) === 0)
      throw new Error(`The aglet ${id} is not here.`);
    return { id, destination, peer, seq, floor, span: ordinal - (first ?? ordinal) };
  }

  /** Step 4. False if the aglet has come back meanwhile: the late verdict then concerns a visit that is over. */
  settle({ id, seq }: Transfer, isAccepted: boolean): boolean {
    const change = isAccepted ? `status = 'gone', hop = hop + 1, ${FORGET_STATE}` : `status = 'here'`;
    const sql = `UPDATE aglets SET ${change}, changed_at = ? WHERE id = ? AND status = 'leaving' AND seq = ?`;
    return this.db.run(sql, this.db.now(), id, seq) > 0;
  }

  /** Old traces only help to find an aglet. Its owner keeps those of aglets that may still be alive. */
  forgetTraces(before: number, keptOwner: string): void {
    const sql = `DELETE FROM aglets WHERE changed_at < ? AND (status = 'disposed' OR (status = 'gone' AND owner != ?))`;
    this.db.run(sql, before, keptOwner);
  }
}
