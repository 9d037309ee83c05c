import { setTimeout as sleep } from 'node:timers/promises';
import { type Database, hasTable, type Queries } from './database.ts';

/** A member of the cluster whose place has not run out. */
interface LivingMember {
  home: string;
  aliveUntil: string;
}

const POLL_MS = 250;

/**
 * Brings one part's tables to the last of `migrations`, in one transaction. Members that start together take turns.
 *
 * A member upgrades every part before it joins, so whoever is alive while an upgrade is due is of an older version.
 * One that has just stopped looks alive for the rest of its term; only a renewal shows that it still runs.
 */
export async function ensureTables(database: Database, part: string, migrations: readonly string[]): Promise<void> {
  let first: LivingMember[] | undefined;
  for (;;) {
    const living = await database.transaction((tx) => migrate(tx, database.label, part, migrations));
    if (living.length === 0) return;
    first ??= living;
    const terms = new Set(first.map(({ aliveUntil }) => aliveUntil));
    if (living.some(({ aliveUntil }) => !terms.has(aliveUntil))) {
      throw new Error(
        `The database ${database.label} needs an upgrade, but members of an older version are using it: ` +
          `${living.map(({ home }) => home).join(', ')}. Stop them all, and start this one again.`,
      );
    }
    await sleep(POLL_MS);
  }
}

/** Returns the members that are in the way, if any, and then changes nothing. */
async function migrate(
  tx: Queries,
  label: string,
  part: string,
  migrations: readonly string[],
): Promise<LivingMember[]> {
  await tx.query(`SELECT pg_advisory_xact_lock(hashtext('aglets tables'))`);
  await ensureSchema(tx, label);
  await tx.query('CREATE TABLE IF NOT EXISTS formats (part text PRIMARY KEY, format integer NOT NULL)');
  const [{ format } = { format: 0 }] = await tx.query<{ format: number }>(
    'SELECT format FROM formats WHERE part = $1',
    [part],
  );
  if (format === migrations.length) return [];
  if (format > migrations.length) {
    throw new Error(
      `The database ${label} was written by a newer version of Aglets: ` +
        `its ${part} tables have format ${format}, and this version reads up to ${migrations.length}. Upgrade aglets.`,
    );
  }
  const living = format > 0 ? await livingMembers(tx) : [];
  if (living.length > 0) return living;
  for (const script of migrations.slice(format)) await tx.query(script);
  await tx.query('INSERT INTO formats VALUES ($1, $2) ON CONFLICT (part) DO UPDATE SET format = excluded.format', [
    part,
    migrations.length,
  ]);
  return [];
}

/** Nobody joins or renews until the transaction ends. */
async function livingMembers(tx: Queries): Promise<LivingMember[]> {
  if (!(await hasTable(tx, 'members'))) return [];
  return tx.query(`
    LOCK members IN SHARE MODE;
    SELECT home, alive_until::text AS "aliveUntil" FROM members WHERE alive_until > now() ORDER BY home`);
}

/** CREATE SCHEMA IF NOT EXISTS would ask for the right to create schemas even of a user who was given this one. */
async function ensureSchema(tx: Queries, label: string): Promise<void> {
  const [schema] = await tx.query<{ isMissing: boolean; isAllowed: boolean }>(`
    SELECT oid IS NULL AS "isMissing",
      coalesce(has_schema_privilege(oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE')) AS "isAllowed"
    FROM (SELECT to_regnamespace('aglets')::oid AS oid) AS found`);
  if (!schema?.isAllowed) {
    const object = schema?.isMissing ? 'CREATE ON DATABASE …' : 'ALL ON SCHEMA aglets';
    throw new Error(`The user of ${label} may not create tables. Have its owner run: GRANT ${object} TO …`);
  }
  if (schema.isMissing) await tx.query('CREATE SCHEMA aglets');
}
