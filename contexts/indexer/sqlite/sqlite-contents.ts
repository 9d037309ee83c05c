import type { PageContent } from '../../../lib/services/site.ts';
import type { Database } from '../../store/sqlite/database.ts';
import { type ContentRow, toContent } from '../repository/contents.ts';

export function storeContent(database: Database, id: number, content: PageContent): void {
  const { title, description, text, links, html = null } = content;
  const sql = 'REPLACE INTO contents VALUES (?, ?, ?, ?, ?, ?)';
  database.run(sql, id, title, description, text, JSON.stringify(links), html);
}

/** The content of a copy of the site's that has this URL, or this version. */
export function loadContent(
  database: Database,
  site: string,
  column: 'url' | 'version',
  value: string,
): PageContent | undefined {
  const row = database.get<ContentRow>(
    `SELECT title, description, text, links, html FROM copies JOIN contents USING (id) WHERE site = ? AND ${column} = ?`,
    site,
    value,
  );
  return row && toContent(row);
}
