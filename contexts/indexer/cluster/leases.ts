import PQueue from 'p-queue';
import type { Membership } from './membership.ts';
import type { Database } from './postgres/database.ts';

/** The lease for sending webhooks and IndexNow. Every other is named by an origin. */
export const FEEDS = 'feeds';

/** All sites of one origin go together, since the crawler's manners are kept by origin. */
export function leaseOf(site: string): string {
  return new URL(site).origin;
}

// Locking the dead keeps one from renewing, and reading its leases, while they are being taken from it.
const CLAIM = `
  WITH dead AS (SELECT id FROM members WHERE $2 AND alive_until < now() FOR NO KEY UPDATE SKIP LOCKED)
  UPDATE leases SET member = $1 WHERE name IN (
    SELECT name FROM leases WHERE (name = '${FEEDS}') = $3 AND (member IS NULL OR member IN (SELECT id FROM dead))
    LIMIT $4 FOR UPDATE SKIP LOCKED)`;

const ALLOT = `
  INSERT INTO leases VALUES ($1, (
    SELECT id FROM members WHERE alive_until > now()
    ORDER BY $2 = ANY (lines) DESC, (SELECT count(*) FROM leases WHERE member = members.id AND name <> '${FEEDS}'),
      id = $3 DESC LIMIT 1))
  ON CONFLICT DO NOTHING`;

const COUNT = `SELECT count(*) AS total, count(*) FILTER (WHERE member = $1) AS own FROM leases WHERE name <> '${FEEDS}'`;

/** Which member looks after which origin. */
export class Leases {
  readonly #database: Database;
  readonly #membership: Membership;
  /** One at a time, or a list of new sites would all go to the member that had fewest before. */
  readonly #allotments = new PQueue({ concurrency: 1 });

  constructor(database: Database, membership: Membership) {
    this.#database = database;
    this.#membership = membership;
  }

  /** Those that do not exist yet are left for any member to claim. */
  async offer(names: string[]): Promise<void> {
    if (names.length === 0) return;
    await this.#database.query('INSERT INTO leases SELECT unnest($1::text[]) ON CONFLICT DO NOTHING', [
      names.toSorted(),
    ]);
  }

  /** A new lease goes to a member to which the host with this id has dialled in, or else to the one with the fewest. */
  async allot(name: string, hostKey = ''): Promise<void> {
    await this.#allotments.add(() => this.#database.query(ALLOT, [name, hostKey, this.#membership.id]));
  }

  /** Takes leases that have no living holder, up to a fair share. Gives its own, and by how many they pass that share. */
  async claim(): Promise<{ own: Set<string>; surplus: number }> {
    const { id, living, maySucceedOthers } = this.#membership;
    const [{ total = 0, own = 0 } = {}] = await this.#database.query<{ total: number; own: number }>(COUNT, [id]);
    const share = Math.ceil(total / Math.max(living.length, 1));
    if (own < share) await this.#database.query(CLAIM, [id, maySucceedOthers, false, share - own]);
    await this.#database.query(CLAIM, [id, maySucceedOthers, true, 1]);
    const rows = await this.#database.query<{ name: string }>('SELECT name FROM leases WHERE member = $1', [id]);
    return { own: new Set(rows.map(({ name }) => name)), surplus: own - share };
  }

  /** Without a successor it is left for any member to claim. */
  async pass(name: string, successor?: string): Promise<void> {
    const values = [successor ?? null, name, this.#membership.id];
    await this.#database.query('UPDATE leases SET member = $1 WHERE name = $2 AND member = $3', values);
  }

  /** Deletes those of these that this member has. One that is needed after all is offered again. */
  async end(names: string[]): Promise<void> {
    if (names.length === 0) return;
    await this.#database.query('DELETE FROM leases WHERE name = ANY ($1) AND member = $2', [
      names,
      this.#membership.id,
    ]);
  }

  /** The ids of their holders, living or not, by the leases' names. */
  async holdersOf(names: string[]): Promise<Map<string, string | null>> {
    const sql = 'SELECT name, member FROM leases WHERE name = ANY ($1)';
    const rows = await this.#database.query<{ name: string; member: string | null }>(sql, [names]);
    return new Map(rows.map(({ name, member }) => [name, member]));
  }
}
