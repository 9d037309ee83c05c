import { AtpError } from '../error.ts';
import { statusPhrase } from './status.ts';

export interface RequestLine {
  method: string;
  target: string;
}

export interface StatusLine {
  status: number;
}

export type StartLine = RequestLine | StatusLine;

export interface Head {
  start: StartLine;
  /** Names are in lower case. */
  headers: ReadonlyMap<string, string>;
  /** The head as it was received, with its closing blank line. */
  bytes: Buffer;
}

/** A request or a response as it was received. */
export interface Frame extends Head {
  body: Buffer;
}

/** A frame to be sent. Headers that are undefined are left out, and `content-length` is added. */
export interface Draft {
  start: StartLine;
  headers: Record<string, string | number | undefined>;
  body: Uint8Array;
}

export const CRLF = '\r\n';
const VERSION = 'ATP/0.1';
const REQUEST_LINE = /^([A-Z][A-Z\d_-]*) ([!-~]+) ATP\/0\.1$/;
const STATUS_LINE = /^ATP\/0\.1 ([1-9]\d\d)(?: [ -~]*)?$/;
const HEADER_LINE = /^([\w-]+):([\t -~\x80-\xff]*)$/;
const COUNT = /^\d{1,15}$/;

/** The start line and the headers, without the blank line that ends them. */
export function formatHead({ start, headers, body }: Draft): string {
  let head =
    'method' in start
      ? `${start.method} ${start.target} ${VERSION}${CRLF}`
      : `${VERSION} ${start.status} ${statusPhrase(start.status)}${CRLF}`;
  for (const [name, value] of Object.entries(headers)) {
    if (value !== undefined) head += `${name}:${value}${CRLF}`;
  }
  return body.length > 0 ? `${head}content-length:${body.length}${CRLF}` : head;
}

/** A frame without a MAC, as those of the handshake are. */
export function encodeFrame(draft: Draft): Buffer {
  return Buffer.concat([Buffer.from(formatHead(draft) + CRLF, 'latin1'), draft.body]);
}

export function parseStartLine(line: string): StartLine {
  const [, method, target] = REQUEST_LINE.exec(line) ?? [];
  if (method && target) return { method, target };
  const [, status] = STATUS_LINE.exec(line) ?? [];
  if (status) return { status: Number(status) };
  throw new AtpError('protocol', `Expected ${VERSION}, but received ${excerpt(line)}.`);
}

export function parseHead(bytes: Buffer): Head {
  const [startLine = '', ...lines] = bytes.toString('latin1', 0, bytes.length - 2 * CRLF.length).split(CRLF);
  const start = parseStartLine(startLine);
  const headers = new Map<string, string>();
  for (const line of lines) {
    const [, writtenName, value = ''] = HEADER_LINE.exec(line) ?? [];
    if (!writtenName) throw new AtpError('protocol', `Expected a header, but received ${excerpt(line)}.`);
    const name = writtenName.toLowerCase();
    if (headers.has(name)) throw new AtpError('protocol', `The header ${excerpt(name)} appears twice.`);
    headers.set(name, value.trim());
  }
  return { start, headers, bytes };
}

/** The value of a header that must be present and hold a whole number. */
export function countIn({ headers }: Head, name: string): number {
  const value = headers.get(name) ?? '';
  if (!COUNT.test(value)) throw new AtpError('protocol', `The header ${name} must be a number, not ${excerpt(value)}.`);
  return Number(value);
}

function excerpt(text: string): string {
  return `"${text.slice(0, 40).replace(/[^ -~]/g, '?')}"`;
}
