import type { PageContent } from '../../../lib/services/site.ts';
import { versionOf, versionOfSerialized } from '../../sites/digests/version.ts';
import type { Wording } from './history.ts';
import type { PageText } from './repository.ts';

export type TextRow = Pick<PageContent, 'title' | 'description' | 'text'> & { snippet_rules: string | null };
export type WordingRow = TextRow & { links: string };
export type ContentRow = WordingRow & { html: string | null; is_fallback: boolean | number };

/** The columns of a `TextRow`. */
export const TEXT_COLUMNS = 'title, description, text, snippet_rules';

/** A hash of what the feed follows; then, for a page with snippet rules, a space and a hash of those. */
export function textVersionOf({ title, description, text, links, snippetRules }: PageContent): string {
  const wording = versionOf({ title, description, text, links });
  if (!snippetRules) return wording;
  return `${wording} ${versionOfSerialized(JSON.stringify([snippetRules.maxLength, snippetRules.hidden]))}`;
}

/** `textVersionOf` for content whose version is known, which mostly saves the hashing. */
export function textVersionFor(version: string, content: PageContent): string {
  const { html, snippetRules, isFallback } = content;
  return html === undefined && !snippetRules && !isFallback ? version : textVersionOf(content);
}

/** Whether two text versions differ in their snippet rules at most. */
export function isSameWording(one: string, other: string): boolean {
  return one.split(' ', 1)[0] === other.split(' ', 1)[0];
}

export function toRow({ title, description, text, links, html, snippetRules, isFallback }: PageContent): ContentRow {
  return {
    title,
    description,
    text,
    links: JSON.stringify(links),
    html: html ?? null,
    snippet_rules: snippetRules ? JSON.stringify(snippetRules) : null,
    is_fallback: isFallback ?? false,
  };
}

export function toText({ title, description, text, snippet_rules: rules }: TextRow): PageText {
  return { title, description, text, ...(rules && { snippetRules: JSON.parse(rules) }) };
}

export function toWording(row: WordingRow): Wording {
  return { ...toText(row), links: JSON.parse(row.links) };
}

export function toContent(row: ContentRow): PageContent {
  const { html, is_fallback } = row;
  return { ...toWording(row), ...(html === null ? {} : { html }), ...(is_fallback ? { isFallback: true } : {}) };
}
