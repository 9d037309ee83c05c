/** The formats of a server's database, oldest first. Never edit a released one: add the next. */
export const MIGRATIONS = [
  `
  CREATE TABLE self (
    store_id TEXT NOT NULL,
    next_seq INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE trust (
    key    TEXT PRIMARY KEY,
    domain TEXT NOT NULL,
    sites  TEXT,                    -- a JSON list, or NULL for all
    policy TEXT                     -- JSON: the settings that were given with it
  ) STRICT;

  CREATE TABLE untrusted (
    key    TEXT PRIMARY KEY,
    aglets TEXT NOT NULL            -- what becomes of them: home or keep
  ) STRICT;

  CREATE TABLE classes (
    id         TEXT PRIMARY KEY,
    teacher    TEXT NOT NULL,
    address    TEXT NOT NULL,
    ends_at    INTEGER NOT NULL,
    sites      TEXT NOT NULL,       -- a JSON list
    invitation TEXT                 -- NULL on a student's server
  ) STRICT;

  CREATE TABLE members (
    class     TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
    key       TEXT NOT NULL,
    address   TEXT NOT NULL,
    name      TEXT NOT NULL,
    joined_at INTEGER NOT NULL,
    UNIQUE (key, class)
  ) STRICT;

  CREATE TABLE pins (
    address TEXT PRIMARY KEY,
    key     TEXT NOT NULL
  ) STRICT;

  CREATE TABLE bundles (
    hash      TEXT PRIMARY KEY,
    text      TEXT NOT NULL,
    stored_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE aglets (
    id            TEXT PRIMARY KEY,
    status        TEXT NOT NULL,    -- here, leaving, gone or disposed
    activity      TEXT NOT NULL,    -- active, inactive, quarantined or posted
    hop           INTEGER NOT NULL,
    context       TEXT NOT NULL,
    owner         TEXT NOT NULL,
    bundle        TEXT NOT NULL,
    class_name    TEXT NOT NULL,
    home          TEXT NOT NULL,
    changed_at    INTEGER NOT NULL,
    wake_at       INTEGER,
    subscriptions TEXT,             -- a JSON list, or NULL for none
    destination   TEXT,             -- where it is going, or went
    peer          TEXT,             -- the store at that destination
    seq           INTEGER,          -- the number of that transfer
    ordinal       INTEGER,          -- which of the transfers to that peer it is
    owed          TEXT NOT NULL,    -- the callback with which it goes on from its snapshot
    is_clone      INTEGER NOT NULL DEFAULT 0,
    passport      TEXT NOT NULL,
    snapshot      TEXT
  ) STRICT;
  CREATE INDEX aglets_by_status ON aglets (status, activity);
  CREATE INDEX aglets_waking ON aglets (wake_at) WHERE wake_at IS NOT NULL;
  CREATE INDEX aglets_subscribed ON aglets (context) WHERE subscriptions IS NOT NULL;

  -- Sums over the aglets that have a snapshot, which are those that are present.
  CREATE TABLE holdings (
    owner  TEXT PRIMARY KEY,
    aglets INTEGER NOT NULL,
    clones INTEGER NOT NULL,
    size   INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE TRIGGER holding_comes AFTER INSERT ON aglets WHEN new.snapshot IS NOT NULL BEGIN
    INSERT INTO holdings VALUES (new.owner, 1, new.is_clone, octet_length(new.snapshot))
    ON CONFLICT DO UPDATE SET aglets = aglets + 1, clones = clones + excluded.clones, size = size + excluded.size;
  END;
  CREATE TRIGGER holding_changes AFTER UPDATE OF snapshot ON aglets WHEN old.snapshot IS NOT NULL BEGIN
    UPDATE holdings SET aglets = aglets - (new.snapshot IS NULL), clones = clones - (new.snapshot IS NULL) * old.is_clone,
      size = size + coalesce(octet_length(new.snapshot), 0) - octet_length(old.snapshot) WHERE owner = old.owner;
  END;

  -- Transfers that an operator has settled, and whose verdict has not come since.
  CREATE TABLE settlements (
    seq         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL,
    destination TEXT NOT NULL,
    peer        TEXT NOT NULL,
    settlement  TEXT NOT NULL,      -- moved or resume
    settled_at  INTEGER NOT NULL
  ) STRICT;

  -- The aglets that a restore has quarantined, as they were in the backup.
  CREATE TABLE restored (
    id          TEXT PRIMARY KEY REFERENCES aglets ON DELETE CASCADE,
    was         TEXT NOT NULL,
    wake_at     INTEGER,
    destination TEXT,
    port        TEXT,               -- of a posted one
    address     TEXT                -- that port's, or NULL if it was in the port already
  ) STRICT;
  CREATE TRIGGER quarantine_ends AFTER UPDATE OF status, activity ON aglets
  WHEN new.activity != 'quarantined' OR new.status IN ('gone', 'disposed') BEGIN
    DELETE FROM restored WHERE id = new.id;
  END;

  -- The ids that this store had before each restore, and where their numbers end.
  CREATE TABLE former_stores (
    id    TEXT NOT NULL,
    below INTEGER PRIMARY KEY
  ) STRICT;

  CREATE TABLE logs (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    size       INTEGER NOT NULL,
    text       TEXT NOT NULL        -- a JSON list of the aglet's visits
  ) STRICT;
  CREATE INDEX logs_by_owner ON logs (owner, written_at, size);

  CREATE TABLE peers (
    origin TEXT PRIMARY KEY,
    floor  INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE destinations (
    peer      TEXT PRIMARY KEY,
    transfers INTEGER NOT NULL      -- how many it has ever been sent
  ) STRICT;

  CREATE TABLE receipts (
    origin  TEXT NOT NULL,
    seq     INTEGER NOT NULL,
    refusal TEXT,                   -- NULL when accepted
    PRIMARY KEY (origin, seq)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE storages (
    id      INTEGER PRIMARY KEY,
    owner   TEXT NOT NULL,
    name    TEXT NOT NULL,
    size    INTEGER NOT NULL DEFAULT 0,
    used_at INTEGER NOT NULL,
    UNIQUE (owner, name)
  ) STRICT;

  CREATE TABLE storage_entries (
    storage INTEGER NOT NULL REFERENCES storages ON DELETE CASCADE,
    key     TEXT NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (storage, key)
  ) STRICT, WITHOUT ROWID;
  CREATE TRIGGER storage_grows AFTER INSERT ON storage_entries BEGIN
    UPDATE storages SET size = size + length(new.key) + length(new.value) WHERE id = new.storage;
  END;
  CREATE TRIGGER storage_shrinks AFTER DELETE ON storage_entries BEGIN
    UPDATE storages SET size = size - length(old.key) - length(old.value) WHERE id = old.storage;
  END;

  CREATE TABLE outbox (
    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
    attempt    INTEGER NOT NULL DEFAULT 0,
    owner      TEXT NOT NULL,
    address    TEXT NOT NULL,       -- empty for a port that is known by name
    port       TEXT NOT NULL,
    type       TEXT NOT NULL,       -- value, bytes or aglet
    size       INTEGER NOT NULL,
    posted_at  INTEGER NOT NULL,
    aglet      TEXT,
    offered_to TEXT,                -- the store that may have it already
    offered_at TEXT,                -- that store's address
    refusal    TEXT,                -- why it is set aside
    passport   TEXT NOT NULL,
    body       BLOB NOT NULL
  ) STRICT;
  CREATE INDEX outbox_by_route ON outbox (owner, address, port, refusal, seq, size);
  CREATE INDEX outbox_aglets ON outbox (aglet) WHERE aglet IS NOT NULL;

  CREATE TABLE ports (
    name   TEXT PRIMARY KEY,
    owner  TEXT NOT NULL,
    state  TEXT NOT NULL,           -- open, closed, moved or arriving
    access TEXT NOT NULL            -- JSON: who may post and collect, and how much it holds
  ) STRICT;

  CREATE TABLE posts (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    port      TEXT NOT NULL REFERENCES ports,
    sender    TEXT NOT NULL,
    owner     TEXT NOT NULL,
    type      TEXT NOT NULL,        -- value, bytes or aglet
    size      INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    aglet     TEXT,
    collector TEXT,                 -- the store to which it is promised
    seq       INTEGER,              -- its number towards that store
    body      BLOB NOT NULL
  ) STRICT;
  CREATE INDEX posts_by_port ON posts (port, id, size);
  CREATE INDEX posts_by_sender ON posts (port, sender, id, size);
  CREATE INDEX posts_aglets ON posts (aglet) WHERE aglet IS NOT NULL;
  CREATE INDEX posts_promised ON posts (collector) WHERE collector IS NOT NULL;

  -- Sums over the posts in each owner's ports. A post's row takes room however short its body is.
  CREATE TABLE port_holdings (
    owner TEXT PRIMARY KEY,
    size  INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;
  CREATE TRIGGER post_comes AFTER INSERT ON posts WHEN new.aglet IS NULL BEGIN
    INSERT INTO port_holdings SELECT owner, new.size + 128 + 3 * octet_length(name) FROM ports WHERE name = new.port
    ON CONFLICT DO UPDATE SET size = size + excluded.size;
  END;
  CREATE TRIGGER post_goes AFTER DELETE ON posts WHEN old.aglet IS NULL BEGIN
    UPDATE port_holdings SET size = size - old.size - 128 - 3 * octet_length(old.port)
    WHERE owner = (SELECT owner FROM ports WHERE name = old.port);
  END;

  -- However a posted aglet goes, its place in a queue goes in the same transaction.
  CREATE TRIGGER posted_aglet_goes AFTER UPDATE OF status, activity ON aglets
  WHEN old.activity = 'posted' AND (new.activity != 'posted' OR new.status IN ('gone', 'disposed')) BEGIN
    DELETE FROM outbox WHERE aglet = new.id;
    DELETE FROM posts WHERE aglet = new.id;
  END;
  CREATE TRIGGER posted_aglet_is_replaced AFTER INSERT ON aglets BEGIN
    DELETE FROM outbox WHERE aglet = new.id;
    DELETE FROM posts WHERE aglet = new.id;
  END;

  CREATE TABLE port_names (
    name   TEXT PRIMARY KEY,
    owner  TEXT NOT NULL,
    record TEXT NOT NULL            -- JSON
  ) STRICT;

  -- The ports that their owners have announced to be at several addresses.
  CREATE TABLE shared_ports (
    owner  TEXT NOT NULL,
    port   TEXT NOT NULL,
    record TEXT NOT NULL,           -- JSON
    PRIMARY KEY (owner, port)
  ) STRICT;
  CREATE TRIGGER trust_ends AFTER INSERT ON untrusted BEGIN
    DELETE FROM shared_ports WHERE owner = new.key;
  END;

  CREATE TABLE audit (
    seq         INTEGER PRIMARY KEY AUTOINCREMENT,
    at          INTEGER NOT NULL,
    count       INTEGER NOT NULL,
    share       TEXT NOT NULL,
    size_so_far INTEGER NOT NULL,   -- of all that its share has ever held, up to this row
    note        TEXT NOT NULL       -- JSON
  ) STRICT;
  CREATE INDEX audit_by_share ON audit (share, size_so_far);

  CREATE TABLE notes (
    topic TEXT NOT NULL,
    key   TEXT NOT NULL,
    value TEXT NOT NULL,            -- JSON
    PRIMARY KEY (topic, key)
  ) STRICT;

  CREATE TABLE post_marks (
    stream    TEXT PRIMARY KEY,
    seq       INTEGER NOT NULL,
    withdrawn INTEGER               -- the attempt that its sender withdrew, or NULL when it was stored
  ) STRICT;
  CREATE INDEX post_marks_withdrawn ON post_marks (withdrawn) WHERE withdrawn IS NOT NULL;
  `,
  `
  ALTER TABLE untrusted ADD COLUMN sites TEXT;   -- with policy, as they were in trust, for when it is admitted again
  ALTER TABLE untrusted ADD COLUMN policy TEXT;  -- NULL if the operator had never admitted it

  ALTER TABLE posts ADD COLUMN manifest TEXT;    -- JSON: what a digest that was packed here holds
  ALTER TABLE outbox ADD COLUMN manifest TEXT;
  ALTER TABLE outbox ADD COLUMN hold TEXT;       -- why it stays until the operator releases it
  ALTER TABLE outbox ADD COLUMN waived TEXT;     -- a JSON list: the objections in spite of which it was released
  ALTER TABLE outbox ADD COLUMN sent_attempt INTEGER;  -- the last attempt under which a visitor's post was offered
  DROP INDEX outbox_by_route;
  CREATE INDEX outbox_by_route ON outbox (owner, address, port, refusal, hold, seq, size);
  CREATE INDEX outbox_held ON outbox (owner) WHERE hold IS NOT NULL;

  -- However trust is withdrawn, and whether or not a server is running.
  CREATE TRIGGER trust_ends_for_posts AFTER INSERT ON untrusted BEGIN
    UPDATE outbox SET hold = coalesce(hold, 'Its owner lost trust.'), waived = NULL WHERE owner = new.key;
  END;
  UPDATE outbox SET hold = 'Its owner lost trust.' WHERE owner IN (SELECT key FROM untrusted);

  ALTER TABLE aglets ADD COLUMN ending TEXT;     -- JSON: where and when one that is gone was found disposed of

  -- Large states, of aglets that are present or have lately left.
  ALTER TABLE aglets ADD COLUMN is_apart INTEGER NOT NULL DEFAULT 0;  -- its snapshot is the first line, and its state is here
  CREATE TABLE states (
    id           TEXT PRIMARY KEY,
    owner        TEXT NOT NULL,
    hash         TEXT,                           -- names the state with which it last left, until a delta has used that
    origins_step INTEGER NOT NULL DEFAULT 0,
    origins      TEXT NOT NULL DEFAULT '[]'      -- JSON: what the state at that step has of those on other servers
  ) STRICT;
  CREATE INDEX states_by_owner ON states (owner);
  CREATE TABLE state_steps (
    id     TEXT NOT NULL REFERENCES states ON DELETE CASCADE,
    number INTEGER NOT NULL,
    size   INTEGER NOT NULL,                     -- of the state after it
    weight INTEGER NOT NULL,
    stamp  TEXT NOT NULL,
    delta  BLOB NOT NULL,
    PRIMARY KEY (id, number)
  ) STRICT;
  CREATE TRIGGER state_is_not_needed AFTER UPDATE OF status, ending, is_apart ON aglets
  WHEN old.is_apart AND (NOT new.is_apart OR new.status = 'disposed' OR new.ending IS NOT NULL) BEGIN
    DELETE FROM states WHERE id = new.id;
  END;
  CREATE TRIGGER state_is_replaced AFTER INSERT ON aglets WHEN NOT new.is_apart BEGIN
    DELETE FROM states WHERE id = new.id;
  END;
  CREATE TRIGGER state_is_forgotten AFTER DELETE ON aglets WHEN old.is_apart BEGIN
    DELETE FROM states WHERE id = old.id;
  END;
  CREATE TRIGGER trust_ends_for_states AFTER INSERT ON untrusted BEGIN
    DELETE FROM states WHERE owner = new.key AND (SELECT snapshot IS NULL FROM aglets WHERE id = states.id);
  END;

  -- The first post of each route may have arrived already.
  UPDATE outbox SET sent_attempt = attempt
  WHERE aglet IS NULL AND seq IN (SELECT min(seq) FROM outbox WHERE refusal IS NULL GROUP BY owner, address, port);
  -- Format 1 had a digest's pages only in the audit log, written in the same transaction.
  UPDATE outbox SET manifest = (
    SELECT json_object('site', substr(note ->> 'detail', length('digest of ') + 1), 'pages', note -> 'pages') FROM audit
    WHERE share = 'posted ' || outbox.owner AND at - outbox.posted_at BETWEEN 0 AND 1000
      AND note ->> 'bytes' = outbox.size AND note -> 'pages' IS NOT NULL
  ) WHERE type = 'bytes';
  `,
];
