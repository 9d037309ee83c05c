import { createHash } from 'node:crypto';
import type { PageContent } from '../../../lib/services/site.ts';

/** 72 bits: too many to collide by accident, and few enough to send one for every page. */
const VERSION_LENGTH = 12;

/** Content as JSON with its fields in a fixed order: the form that is hashed, measured, stored and sent. */
export function serializeContent(content: PageContent): string {
  const { title, description, text, links, structure, fields, kind, language, published, modified } = content;
  const { html, snippetRules: rules, isFallback } = content;
  const snippetRules = rules && { maxLength: rules.maxLength, hidden: rules.hidden };
  const facts = { fields, kind, language, published, modified };
  return JSON.stringify({ title, description, text, links, structure, ...facts, html, snippetRules, isFallback });
}

/** A short hash that differs exactly when the content does. */
export function versionOf(content: PageContent): string {
  return versionOfSerialized(serializeContent(content));
}

export function versionOfSerialized(serialized: string): string {
  return createHash('sha256').update(serialized).digest('base64url').slice(0, VERSION_LENGTH);
}

/** Text that is shorter than this travels for less than a reference to it would. */
const MIN_SHARED_LENGTH = 64;

/** What pages with the same text have in common, whatever their links. Undefined if there is too little text. */
export function likenessOf({ text }: PageContent): string | undefined {
  return text.length < MIN_SHARED_LENGTH ? undefined : versionOfSerialized(text);
}
