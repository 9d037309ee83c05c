export const MIGRATIONS = [
  `
  CREATE TABLE candidates (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    host TEXT NOT NULL,
    path TEXT NOT NULL,
    scheme TEXT,
    is_private INTEGER NOT NULL DEFAULT 0,
    -- For one that a link brought: the scope's pattern, the page and its host, and the links on the way there.
    pattern TEXT,
    linked_from TEXT,
    linking_host TEXT,
    depth INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'waiting',
    reason TEXT NOT NULL DEFAULT '',
    remark TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    due_at INTEGER,
    site TEXT,
    site_host TEXT,
    UNIQUE (host, path)
  ) STRICT;
  CREATE INDEX candidates_by_state ON candidates (state);
  CREATE INDEX candidates_by_due ON candidates (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX candidates_by_site ON candidates (site_host, site) WHERE site_host IS NOT NULL;
  CREATE INDEX candidates_by_pattern ON candidates (pattern) WHERE pattern IS NOT NULL;
  CREATE INDEX candidates_by_link ON candidates (linking_host, linked_from) WHERE linking_host IS NOT NULL;

  CREATE TABLE patterns (
    pattern TEXT PRIMARY KEY,
    is_private INTEGER NOT NULL,
    most INTEGER NOT NULL,
    passed_over INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  -- How far the links of the change feed's pages have been read.
  CREATE TABLE link_position (id INTEGER PRIMARY KEY CHECK (id = 1), feed TEXT NOT NULL, seq INTEGER NOT NULL) STRICT;
  `,
];
