/// <reference lib="es2024.string" />

// The driver cuts text at a NUL, and UTF-8 has no lone surrogates. A page must still come back exactly as it was sent,
// or the next difference would not fit it. So such text is stored as JSON behind a mark, as is text with that mark.
const MARK = '\uffffaglets-json:';

export function wrapIfNeeded(text: string): string {
  const isPlain = !text.includes('\0') && text.isWellFormed() && !text.startsWith(MARK);
  return isPlain ? text : MARK + JSON.stringify(text);
}

export function unwrap(stored: unknown): unknown {
  return typeof stored === 'string' && stored.startsWith(MARK) ? JSON.parse(stored.slice(MARK.length)) : stored;
}
