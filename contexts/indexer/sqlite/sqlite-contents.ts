import type { PageContent } from '../../../lib/services/site.ts';
import type { Database } from '../../common/sqlite/database.ts';
import { type ContentRow, toContent, toRow } from '../repository/contents.ts';
import type { Fallbacks } from '../repository/repository.ts';

export function storeContent(database: Database, id: number, content: PageContent): void {
  const { title, description, text, links, html, snippet_rules, is_fallback } = toRow(content);
  const sql = 'REPLACE INTO contents VALUES (?, ?, ?, ?, ?, ?, ?, ?)';
  database.run(sql, id, title, description, text, links, html, snippet_rules, Number(is_fallback));
}

export function fallbacksOf(database: Database, site: string): Fallbacks | undefined {
  return database.get(
    `SELECT count(*) AS count, min(url) AS url FROM contents INDEXED BY fallback_contents CROSS JOIN copies USING (id)
     WHERE is_fallback AND site = ? HAVING count > 0`,
    site,
  );
}

/** The content of a copy of the site's that has this URL, or this version. */
export function loadContent(
  database: Database,
  site: string,
  column: 'url' | 'version',
  value: string,
): PageContent | undefined {
  const row = database.get<ContentRow>(
    `SELECT contents.* FROM copies JOIN contents USING (id) WHERE site = ? AND ${column} = ?`,
    site,
    value,
  );
  return row && toContent(row);
}
