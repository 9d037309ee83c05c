import { createHash } from 'node:crypto';
import type { PageText, PageUpdate } from '../../repository/repository.ts';
import { MOST_LISTED } from '../../search/finding/candidates.ts';
import { type IndexedPage, indexedPage } from '../../search/indexing/indexed-page.ts';
import { listed } from '../../search/indexing/lexicon.ts';
import type { IndexPosition } from '../../search/search-index.ts';

export type PageDocument = Omit<IndexedPage, 'words'> & { words: string[]; url: string; flaw?: string };

/** The position's document has it. An index without it is filled anew. */
export const FORMAT = 2;

/** No page has so short an id. */
export const POSITION_ID = 'position';
/** The pages that the index has only in part. No field's key looks like this. */
const FLAWED = 'flawed';
export const FLAWED_PAGES = { term: { keys: FLAWED } };

/** Lucene refuses a term of over 32,766 bytes. No query has one this long, so cutting there changes no result. */
const LONGEST_TERM = 8000;
const LONE_SURROGATES = /\p{Surrogate}/gu;
const NOT_LISTED = { type: 'keyword', doc_values: false };

/** Shards and replicas are left to the cluster's defaults and index templates. */
export const INDEX_DEFINITION = {
  settings: {
    // Writers refresh when they finish.
    refresh_interval: -1,
    // By default a refresh waits for merges, and small segments are written again and again until they have 16 MB.
    'merge_on_flush.enabled': false,
    'merge.policy.floor_segment': '1mb',
    max_result_window: MOST_LISTED,
    analysis: {
      tokenizer: { spaces: { type: 'char_group', tokenize_on_chars: ['\\u0020'], max_token_length: 2 ** 20 } },
      filter: { cut: { type: 'truncate', length: LONGEST_TERM } },
      analyzer: { spaces: { tokenizer: 'spaces', filter: ['cut'] } },
    },
  },
  mappings: {
    dynamic: false,
    _source: { excludes: ['tokens', 'words', 'stemmers', 'keys'] },
    properties: {
      url: { type: 'keyword', index: false },
      hash: { type: 'keyword', index: false },
      time: { type: 'long', index: false },
      tokens: { type: 'text', analyzer: 'spaces' },
      words: NOT_LISTED,
      stemmers: { type: 'keyword' },
      keys: NOT_LISTED,
    },
  },
};

/** An id may have 512 bytes, and a URL many more. */
export function idOf(url: string): string {
  return createHash('sha256').update(url).digest().toString('base64url', 0, 18);
}

/**
 * Two lines of a bulk request, which change nothing if the index has a later entry for the URL. A removed page stays
 * as an empty document: the engine forgets a deleted one's version after a minute, and a late write would revive it.
 */
export function bulkItemOf({ seq, url, content, links }: PageUpdate, flaw?: string): string {
  return versioned(idOf(url), seq, content ? documentOf(url, content, links, flaw) : {});
}

export function positionItemOf(position: IndexPosition): string {
  return versioned(POSITION_ID, position.seq, { ...position, format: FORMAT });
}

function versioned(id: string, version: number, document: object): string {
  const action = { index: { _id: id, version, version_type: 'external' } };
  // One document without tokens makes Lucene keep the lengths of all in a sparse form, which is slow to merge.
  return `${JSON.stringify(action)}\n${JSON.stringify({ tokens: '', ...document })}`;
}

function documentOf(
  url: string,
  content: PageText,
  links: string[] | undefined,
  flaw: string | undefined,
): PageDocument {
  const [title = '', description = '', text = ''] = [content.title, content.description, content.text].map((field) =>
    field.replace(LONE_SURROGATES, '\uFFFD'),
  );
  const page = indexedPage(url, { ...content, title, description, text }, links);
  return { ...page, words: listed(page.words), url, flaw, keys: page.keys.concat(flaw ? FLAWED : []) };
}
