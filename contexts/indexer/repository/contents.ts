import type { PageContent } from '../../../lib/services/site.ts';
import { versionOf } from '../../digests/version.ts';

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
