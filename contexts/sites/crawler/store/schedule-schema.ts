/** A page that the index has already is overdue. It does not wait in the frontier, where a limit might keep it. */
const BEGIN_ANEW = `
  UPDATE plans SET is_allowed = new.is_allowed, checked_at = NULL, unread_since = NULL, failures = 0, is_page = 1,
    (tried_at, due_at) = (SELECT 0, 0 FROM urls WHERE id = new.id AND was_page AND new.is_allowed)
  WHERE id = new.id;`;

/** Beside the catalogue's tables. Triggers keep one row of `plans` for each URL that is not retired. */
export const SCHEDULE_SCHEMA = `
  CREATE TABLE plans (
    id INTEGER PRIMARY KEY REFERENCES urls ON DELETE CASCADE,
    site INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    is_allowed INTEGER NOT NULL DEFAULT 0,  -- by robots.txt, once that has been asked
    score REAL NOT NULL DEFAULT 0,          -- its promise until it is read, and then its relevance
    weight REAL NOT NULL DEFAULT 1,
    sitemap_priority REAL NOT NULL DEFAULT 0.5,
    change_frequency TEXT,
    lastmod INTEGER,
    is_hinted INTEGER NOT NULL DEFAULT 0,   -- a sitemap says that it has changed since it was checked
    tried_at INTEGER,                       -- null while it is in the frontier
    checked_at INTEGER,                     -- the last visit that did not fail
    due_at INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,    -- in a row
    unread_since INTEGER,                   -- its bytes are new since this check; a reading will show if the page is
    reading TEXT,                           -- the version that was last read, or why it is no page
    is_page INTEGER NOT NULL DEFAULT 1,     -- or may be one
    changes REAL,                           -- these three are its rhythm
    span REAL,
    history TEXT
  );
  CREATE INDEX frontier ON plans (site, score DESC, depth, sitemap_priority DESC, id)
    WHERE tried_at IS NULL AND is_allowed;
  CREATE INDEX plans_by_due ON plans (site, due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX plans_of_pages ON plans (site, checked_at) WHERE tried_at IS NOT NULL AND is_page;
  CREATE INDEX plans_by_site ON plans (site);

  -- What a score is computed from. It is apart, so that the rows above stay small.
  CREATE TABLE clues (
    id INTEGER PRIMARY KEY REFERENCES plans ON DELETE CASCADE,
    links TEXT,                             -- JSON, until it is read
    keywords TEXT                           -- JSON, from then on
  );

  CREATE TRIGGER url_found AFTER INSERT ON urls BEGIN
    INSERT INTO plans (id, site, depth) VALUES (new.id, new.site, new.depth);
  END;
  CREATE TRIGGER url_retired AFTER UPDATE OF is_retired ON urls WHEN new.is_retired != old.is_retired BEGIN
    DELETE FROM plans WHERE id = new.id;
    INSERT INTO plans (id, site, depth, is_allowed)
      SELECT new.id, new.site, new.depth, EXISTS (SELECT 1 FROM copies WHERE id = new.id AND is_allowed)
      WHERE NOT new.is_retired;
  END;
  CREATE TRIGGER url_judged AFTER INSERT ON copies BEGIN ${BEGIN_ANEW} END;
  CREATE TRIGGER url_judged_again AFTER UPDATE OF is_allowed ON copies BEGIN ${BEGIN_ANEW} END;

  -- Small records in JSON: of each site's crawl, and of the whole indexer's as site 0.
  CREATE TABLE schedule_notes (
    site INTEGER NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (site, name)
  ) WITHOUT ROWID;
  CREATE TRIGGER site_erased AFTER DELETE ON sites BEGIN DELETE FROM schedule_notes WHERE site = old.id; END;
`;
