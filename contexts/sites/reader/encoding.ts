import { isUtf8 } from 'node:buffer';
import { createRequire } from 'node:module';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';

// The package has no typings.
const sniff: (
  bytes: Uint8Array,
  options: { defaultEncoding: null; transportLayerEncodingLabel?: string },
) => string | null = createRequire(import.meta.url)('html-encoding-sniffer');

/** How far into a page to look for a `meta` that comes later than the first kilobyte, where it belongs. */
const LATE_DECLARATION_RANGE = 256_000;

/** As browsers do: by the byte order mark, then the header's `charset`, then `meta`. Undeclared and valid UTF-8 is UTF-8. */
export function decodeHtml(bytes: Uint8Array, charset?: string): string {
  const encoding =
    declaredEncoding(bytes, charset) ?? (isUtf8(bytes) ? 'utf-8' : (lateEncoding(bytes) ?? xmlEncoding(bytes)));
  return legacyHookDecode(bytes, encoding ?? 'windows-1252');
}

/** By the byte order mark, then the XML declaration. Plain text is decoded rightly too. */
export function decodeXml(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : (xmlEncoding(bytes) ?? 'utf-8'));
}

function declaredEncoding(bytes: Uint8Array, charset?: string): string | undefined {
  return sniff(bytes, { defaultEncoding: null, transportLayerEncodingLabel: charset }) ?? undefined;
}

function lateEncoding(bytes: Uint8Array): string | undefined {
  for (const [tag] of startOf(bytes, LATE_DECLARATION_RANGE).matchAll(/<!--.*?(?:-->|$)|<meta\s[^<>]*>/gis)) {
    const encoding = tag.startsWith('<!--') ? undefined : declaredEncoding(Buffer.from(tag, 'latin1'));
    if (encoding) return encoding;
  }
  return undefined;
}

function xmlEncoding(bytes: Uint8Array): string | undefined {
  const label = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w-]+)/.exec(startOf(bytes, 1024))?.[1];
  const encoding = label && normalizeEncoding(label);
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return encoding && !encoding.startsWith('utf-16') ? encoding : undefined;
}

function startOf(bytes: Uint8Array, length: number): string {
  return Buffer.from(bytes.subarray(0, length)).toString('latin1');
}
