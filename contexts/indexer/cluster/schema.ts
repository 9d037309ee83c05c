import type { Database } from './postgres/database.ts';
import { ensureTables } from './postgres/formats.ts';

const TABLES = `
  CREATE TABLE cluster (is_the_one boolean PRIMARY KEY DEFAULT true CHECK (is_the_one), owner text NOT NULL);

  -- A member is a data folder at an address. Its run is one process of it.
  CREATE TABLE members (
    id text PRIMARY KEY,
    home text NOT NULL,
    incarnation text NOT NULL,
    run text NOT NULL,
    -- The ids of the hosts that have dialled in to it.
    lines text[] NOT NULL,
    problem text NOT NULL,
    alive_until timestamptz NOT NULL
  );

  -- A lease lasts as long as its member does, so one write renews all of a member's.
  CREATE TABLE leases (name text PRIMARY KEY, member text REFERENCES members ON DELETE SET NULL);
  CREATE INDEX ON leases (member);

  CREATE TABLE digests (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sender text NOT NULL,
    origin text NOT NULL,
    type text NOT NULL,
    body bytea NOT NULL
  ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000);
  CREATE INDEX ON digests (sender, id);
  -- They come compressed.
  ALTER TABLE digests ALTER body SET STORAGE EXTERNAL;
  -- The highest post that each outbox has delivered, to whichever member.
  CREATE TABLE digest_marks (stream text PRIMARY KEY, seq bigint NOT NULL);

  -- Commands on their way from one run to another. The request, progress and answer are JSON.
  CREATE TABLE calls (
    id text PRIMARY KEY,
    caller text NOT NULL,
    callee text NOT NULL,
    request text NOT NULL,
    progress text,
    answer text
  );`;

const FORMAT_2 = `
  -- An older member that was cut off during the upgrade cannot renew its place, and its error quotes this name.
  ALTER TABLE members ADD format integer NOT NULL DEFAULT 1,
    ADD CONSTRAINT "the database was upgraded, so upgrade this member" CHECK (format >= 2) NOT VALID;
`;

export const MIGRATIONS: readonly string[] = [TABLES, FORMAT_2];

export function ensureClusterTables(database: Database): Promise<void> {
  return ensureTables(database, 'cluster', MIGRATIONS);
}
