import { createHash } from 'node:crypto';

/** Enough of a page to tell that another address answers with the same one, whatever a visitor's rules leave of it. */
export interface Gist {
  /** Of its text and its links as written. */
  exact: string;
  /** Of its text, whatever the page's clocks and counters show. */
  wordsOnly: string;
}

const NOT_TEXT = /<(script|style)\b.*?(?:<\/\1|$)|<!--.*?(?:-->|$)|<[^<>]*>/gis;
const LINK = /<a\s[^<>]*>/gi;
/** Bounds the main thread's work. Pages that agree this far are alike enough. */
const SAMPLE_SIZE = 1_000_000;

export function gistOf(bytes: Uint8Array): Gist {
  const sample = Buffer.from(bytes.buffer, bytes.byteOffset, Math.min(bytes.length, SAMPLE_SIZE));
  const html = sample.toString('latin1');
  const text = html.replace(NOT_TEXT, '');
  return { exact: hash(text + html.match(LINK)), wordsOnly: hash(text.replace(/\d+/g, '')) };
}

/** A short hash that names a body or a file. */
export function markOf(data: Uint8Array | string, more = ''): string {
  return createHash('sha256').update(data).update(more).digest().toString('base64url', 0, 16);
}

function hash(text: string): string {
  return createHash('sha256').update(text, 'latin1').digest().toString('base64url', 0, 12);
}
