const URL_ROWS = 300;
/** In each of its indexes, SQLite gives a longer URL a page of its own. */
const LONG_URL = { length: 980, bytes: 3 * 4096 };

/** What a new URL adds to its site's usage. */
export function leastBytesOf(url: string): number {
  return URL_ROWS + (url.length > LONG_URL.length ? LONG_URL.bytes : 3 * url.length);
}

const SITE_OF_URL = (id: string): string => `(SELECT site FROM urls WHERE id = ROW.${id})`;
const sizeOf = (column: string): string => `coalesce(octet_length(ROW.${column}), 0)`;
const LEAST_BYTES_OF_URL = `${URL_ROWS} + iif(${sizeOf('url')} > ${LONG_URL.length}, ${LONG_URL.bytes}, 3 * ${sizeOf('url')})`;

/**
 * Every table whose size a site decides: whose a row is, the columns that can grow, and about what it takes on disk with
 * its indexes. A URL's share includes the rows of fixed size that come with it.
 */
const TABLES: [table: string, site: string, columns: string, bytes: string][] = [
  ['urls', 'ROW.site', 'url', `${LEAST_BYTES_OF_URL} + ${sizeOf('normal_url')} + 2 * ${sizeOf('file_key')}`],
  ['copies', 'ROW.site', 'kept', sizeOf('kept')],
  ['bodies', SITE_OF_URL('id'), 'packed', sizeOf('packed')],
  ['links', SITE_OF_URL('source'), 'targets', sizeOf('targets')],
  ['traps', SITE_OF_URL('source'), 'url', sizeOf('url')],
  ['clues', SITE_OF_URL('id'), 'links, keywords', `${sizeOf('links')} + ${sizeOf('keywords')}`],
  ['verdicts', SITE_OF_URL('url'), 'verdict', `300 + ${sizeOf('verdict')}`],
  ['contents', 'ROW.site', 'content', `100 + ${sizeOf('content')}`],
  ['sitemap_copies', 'ROW.site', 'kept, packed', `2 * ${sizeOf('url')} + ${sizeOf('kept')} + ${sizeOf('packed')}`],
];

function counting([table, site, columns, bytes]: (typeof TABLES)[number]): string {
  const change = (sign: string, row: string): string =>
    `UPDATE usage SET bytes = bytes ${sign} (${bytes}) WHERE site = ${site};`.replaceAll('ROW', row);
  const sums = `SELECT ${site} AS site, sum(${bytes}) AS bytes FROM ${table} GROUP BY 1`.replaceAll('ROW', table);
  return `
    UPDATE usage SET bytes = usage.bytes + sums.bytes FROM (${sums}) sums WHERE sums.site = usage.site;
    CREATE TRIGGER ${table}_added AFTER INSERT ON ${table} BEGIN ${change('+', 'new')} END;
    CREATE TRIGGER ${table}_dropped AFTER DELETE ON ${table} BEGIN ${change('-', 'old')} END;
    CREATE TRIGGER ${table}_resized AFTER UPDATE OF ${columns} ON ${table} BEGIN
      ${change('-', 'old')} ${change('+', 'new')}
    END;`;
}

/** What each site takes. Triggers keep it, so no write can pass it by; a REPLACE needs `recursive_triggers` for that. */
export const USAGE_SCHEMA = `
  CREATE TABLE usage (
    site INTEGER PRIMARY KEY REFERENCES sites ON DELETE CASCADE,
    bytes INTEGER NOT NULL DEFAULT 0,
    urls INTEGER NOT NULL DEFAULT 0         -- those that are not retired
  );
  INSERT INTO usage (site, urls) SELECT id, (SELECT count(*) FROM plans WHERE site = sites.id) FROM sites;
  CREATE TRIGGER site_added AFTER INSERT ON sites BEGIN INSERT INTO usage (site) VALUES (new.id); END;
  CREATE TRIGGER plan_added AFTER INSERT ON plans BEGIN UPDATE usage SET urls = urls + 1 WHERE site = new.site; END;
  CREATE TRIGGER plan_dropped AFTER DELETE ON plans BEGIN UPDATE usage SET urls = urls - 1 WHERE site = old.site; END;
  ${TABLES.map(counting).join('')}

  -- A cascade comes too late: the URL is gone, and with it whose these rows were.
  CREATE TRIGGER url_leaving BEFORE DELETE ON urls BEGIN
    DELETE FROM bodies WHERE id = old.id;
    DELETE FROM links WHERE source = old.id;
    DELETE FROM traps WHERE source = old.id;
    DELETE FROM clues WHERE id = old.id;
    DELETE FROM verdicts WHERE url = old.id;
  END;
`;
