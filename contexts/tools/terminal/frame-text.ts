import { isUtf8 } from 'node:buffer';
import { type Draft, formatStartLine } from '../../../atp/frames/frame.ts';
import { clipped } from '../../common/clipped.ts';
import { oneLine } from './terminal.ts';

const MAX_LINE_LENGTH = 1000;
/** Room for the longest passport, and for the fields after it. */
const MAX_READ_BYTES = 128 * 1024;
const NEWLINE = 0x0a;
/** What proves a right. A passport is also most of its frame, and all keys and signatures. */
const CREDENTIAL = /"(passport|proof)":"(?:[^"\\]+|\\.?)*"?/g;
const PUBLIC_KEY = /(?<![\w-])(E[\w-]{7})[\w-]{36}(?![\w-])/g;

/** A frame for people to read: its start line, its headers, its line of JSON and its payload. Each is safe to print. */
export function frameText({ start, headers, body }: Draft): string[] {
  const fields = Object.entries(headers)
    .filter(([name, value]) => value !== undefined && name !== 'content-length' && name !== 'pad')
    .map(([name, value]) => `${name}:${value}`);
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const end = bytes[0] === '{'.charCodeAt(0) ? bytes.indexOf(NEWLINE) : -1;
  const parts = end < 0 ? [bytes] : [bytes.subarray(0, end), bytes.subarray(end + 1)];
  // An introduction or a signature is not text, whatever its first byte.
  const isBinary = !isUtf8(parts[0] as Buffer);
  const contents = isBinary ? [sizeOf(bytes)] : parts.filter(({ length }) => length > 0).map(textOf);
  return [formatStartLine(start), fields.join(' '), ...contents].filter(Boolean).map(oneLine);
}

function textOf(bytes: Buffer): string {
  if (!isUtf8(bytes)) return sizeOf(bytes);
  const text = bytes
    .toString('utf8', 0, MAX_READ_BYTES)
    .replace(CREDENTIAL, '"$1":(hidden)')
    .replace(PUBLIC_KEY, '$1…');
  const isWhole = text.length <= MAX_LINE_LENGTH && bytes.length <= MAX_READ_BYTES;
  return isWhole ? text : `${clipped(text, MAX_LINE_LENGTH)} ${sizeOf(bytes)}`;
}

function sizeOf({ length }: Buffer): string {
  return `(${length} bytes)`;
}
