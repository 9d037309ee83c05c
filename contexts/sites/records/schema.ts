export const migrations: readonly string[] = [
  `
  CREATE TABLE sites (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    token TEXT NOT NULL,                    -- random; tells this run's cursors from all others
    live_delay INTEGER,                     -- the shortest that was granted as live
    last_number INTEGER NOT NULL DEFAULT 0
  );

  -- How far each earlier run had come. A file from a backup lacks the runs since, whose numbers it will use again.
  CREATE TABLE former_runs (
    token TEXT PRIMARY KEY,
    site INTEGER NOT NULL REFERENCES sites,
    last_number INTEGER NOT NULL
  ) WITHOUT ROWID;

  CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    site INTEGER NOT NULL REFERENCES sites,
    url TEXT NOT NULL,
    normal_url TEXT,                        -- with its escapes normalized, if that differs
    file_key TEXT NOT NULL,                 -- the same for all URLs that one file name answers
    number INTEGER NOT NULL,                -- raised to list the URL again
    depth INTEGER NOT NULL DEFAULT 0,       -- how far from the start page or a sitemap it was first found
    fingerprint TEXT,                       -- null until first read
    validator TEXT,
    is_due INTEGER NOT NULL DEFAULT 0,      -- the next survey must raise the number
    was_page INTEGER NOT NULL DEFAULT 0,    -- some visitor may hold it
    absent_since INTEGER,                   -- null while it is a page, or may be one that failed
    is_retired INTEGER NOT NULL DEFAULT 0,  -- no longer served; listed only to tell of its removal
    UNIQUE (site, url)
  );
  CREATE UNIQUE INDEX urls_by_number ON urls (site, number);
  CREATE INDEX urls_by_site ON urls (site);
  CREATE INDEX urls_by_normal_url ON urls (site, coalesce(normal_url, url));
  CREATE INDEX urls_by_file ON urls (site, file_key);
  CREATE INDEX absent_urls ON urls (site) WHERE absent_since IS NOT NULL AND NOT is_retired;

  -- One row for each page, not for each link: a large site has millions of links.
  CREATE TABLE links (
    source INTEGER PRIMARY KEY REFERENCES urls ON DELETE CASCADE,
    targets TEXT NOT NULL                   -- a JSON array of ids
  );

  -- For each page, one of its links that is not followed.
  CREATE TABLE traps (
    source INTEGER PRIMARY KEY REFERENCES urls ON DELETE CASCADE,
    url TEXT NOT NULL,
    reason TEXT NOT NULL
  );

  -- These hold for the URL's present fingerprint only.
  CREATE TABLE verdicts (
    url INTEGER NOT NULL REFERENCES urls ON DELETE CASCADE,
    rules TEXT NOT NULL,
    verdict TEXT NOT NULL,                  -- JSON
    version TEXT,
    reached_at INTEGER NOT NULL,
    PRIMARY KEY (url, rules)
  ) WITHOUT ROWID;
  CREATE INDEX verdicts_by_version ON verdicts (version);

  CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    site INTEGER NOT NULL REFERENCES sites,
    version TEXT NOT NULL,
    unused_since INTEGER,
    content TEXT NOT NULL,                  -- JSON
    UNIQUE (site, version)
  );
  CREATE INDEX contents_by_site ON contents (site);

  -- The owners for whom digests have been packed.
  CREATE TABLE recipients (
    id INTEGER PRIMARY KEY,
    site INTEGER NOT NULL REFERENCES sites,
    owner TEXT NOT NULL,
    seen_at INTEGER NOT NULL,
    confirmed_at INTEGER,
    UNIQUE (site, owner)
  );

  -- For each recipient and URL, the version that was last confirmed, and the newest few that were packed since.
  CREATE TABLE deliveries (
    id INTEGER PRIMARY KEY,
    recipient INTEGER NOT NULL REFERENCES recipients,
    url INTEGER NOT NULL REFERENCES urls ON DELETE CASCADE,
    epoch INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    version TEXT,                           -- null for a removal
    likeness TEXT,                          -- a hash of its text; null if other pages may not build on it
    is_confirmed INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX deliveries_by_url ON deliveries (url, recipient);
  CREATE INDEX deliveries_by_digest ON deliveries (recipient, epoch, seq);
  CREATE INDEX deliveries_by_likeness ON deliveries (recipient, likeness, epoch);
  CREATE INDEX deliveries_by_version ON deliveries (version);
  CREATE INDEX unconfirmed_deliveries ON deliveries (recipient, epoch, seq) WHERE NOT is_confirmed;
  `,
  `
  -- What an earlier extractor made of a body with this hash, so that a new reading of it is no change.
  CREATE TABLE earlier_readings (
    url INTEGER NOT NULL REFERENCES urls ON DELETE CASCADE,
    hash TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (url, version)
  ) WITHOUT ROWID;
  INSERT OR IGNORE INTO earlier_readings
    SELECT id, fingerprint, version FROM verdicts JOIN urls ON id = verdicts.url WHERE version IS NOT NULL;

  -- Pages are read in a new way, so each is listed and parsed once more.
  DELETE FROM verdicts;
  UPDATE urls SET is_due = 1 WHERE fingerprint IS NOT NULL;
  ALTER TABLE verdicts ADD COLUMN expires_at INTEGER; -- the page's unavailable_after
  CREATE INDEX expiring_verdicts ON verdicts (expires_at) WHERE expires_at IS NOT NULL;

  -- What tells a page from an alias. All are null where there is neither.
  ALTER TABLE verdicts ADD COLUMN standing TEXT;      -- page, alias, or waiting for its original to be read
  ALTER TABLE verdicts ADD COLUMN words TEXT;         -- a hash
  ALTER TABLE verdicts ADD COLUMN links TEXT;         -- a hash
  ALTER TABLE verdicts ADD COLUMN canonical TEXT;
  ALTER TABLE verdicts ADD COLUMN needs_scripts INTEGER;
  CREATE INDEX verdicts_by_canonical ON verdicts (canonical) WHERE canonical IS NOT NULL;
  CREATE INDEX scripted_verdicts ON verdicts (url) WHERE needs_scripts;

  ALTER TABLE urls ADD COLUMN is_named INTEGER NOT NULL DEFAULT 0;     -- a folder that was found as dir/index.html
  ALTER TABLE urls ADD COLUMN is_announced INTEGER NOT NULL DEFAULT 0; -- it needs no link, though it has a query
  ALTER TABLE urls ADD COLUMN unlinked_since INTEGER;
  UPDATE urls SET is_announced = 1 WHERE depth = 0 AND instr(url, '?');
  CREATE INDEX query_pages ON urls (site) WHERE instr(url, '?') AND was_page AND absent_since IS NULL AND NOT is_announced;

  ALTER TABLE sites ADD COLUMN outage TEXT;           -- JSON, while all its pages give one answer
  ALTER TABLE sites ADD COLUMN rechecks TEXT;         -- JSON: the last round of questions to a folder's web server
  CREATE INDEX urls_to_sign_in ON urls (site, fingerprint) WHERE instr(fingerprint, 'private http');

  -- What tells, without a parsing, that a verdict holds for an edited file too.
  CREATE TABLE stencils (
    url INTEGER NOT NULL,
    rules TEXT NOT NULL,
    stencil TEXT NOT NULL,                  -- JSON
    UNIQUE (url, rules),
    FOREIGN KEY (url, rules) REFERENCES verdicts ON DELETE CASCADE
  );
  `,
];
