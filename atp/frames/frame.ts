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

export function formatStartLine(start: StartLine): string {
  return 'method' in start
    ? `${start.method} ${start.target} ${VERSION}`
    : `${VERSION} ${start.status} ${statusPhrase(start.status)}`;
}

/** The start line, the headers and the blank line that ends them. */
export function encodeHead({ start, headers, body }: Draft): Buffer {
  let head = formatStartLine(start) + CRLF;
  for (const [name, value] of Object.entries(headers)) {
    if (value !== undefined) head += `${name}:${value}${CRLF}`;
  }
  if (body.length > 0) head += `content-length:${body.length}${CRLF}`;
  return Buffer.from(head + CRLF, 'latin1');
}

/** A frame without encryption, as are those of the handshake and a tunnel's envelopes. */
export function encodeFrame(draft: Draft): Buffer {
  return Buffer.concat([encodeHead(draft), draft.body]);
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
  return { start, headers };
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
