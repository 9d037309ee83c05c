import type { PageContent } from '../../../lib/services/site.ts';
import { versionOf } from '../../digests/version.ts';
import type { Database } from '../../store/database.ts';

export type ContentRow = Omit<PageContent, 'links' | 'html'> & { links: string; html: string | null };

/** The version that a page would have without its source. The feed follows this one. */
export function textVersionOf({ html: _, ...content }: PageContent): string {
  return versionOf(content);
}

/** `textVersionOf` for content whose version is known, which mostly saves the hashing. */
export function textVersionFor(version: string, content: PageContent): string {
  return content.html === undefined ? version : textVersionOf(content);
}

export function toContent({ title, description, text, links, html }: ContentRow): PageContent {
  return { title, description, text, links: JSON.parse(links), ...(html === null ? {} : { html }) };
}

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
