import { createHash } from 'node:crypto';
import { parseBoundedJson } from '../../common/bounded-json.ts';

/** An aglet's code as it travels. The host supplies `'aglets'` itself, so that is not in here. */
export interface Bundle {
  /** The SHA-256 of `text`, which passports sign. */
  hash: string;
  /** The whole bundle, as it is stored and sent. */
  text: string;
  /** A script whose value is a CommonJS module function. */
  code: string;
  /** A source map without the sources, for stack traces. */
  map: string;
}

export const MAX_BUNDLE_LENGTH = 8 * 2 ** 20;
const MAX_FIELDS = 100;

export function makeBundle(code: string, map: string): Bundle {
  const text = JSON.stringify({ format: 1, code, map });
  return { hash: hashOf(text), text, code, map };
}

export function readBundle(text: string): Bundle {
  if (text.length > MAX_BUNDLE_LENGTH) throw new Error(`An aglet's code may be at most ${MAX_BUNDLE_LENGTH >> 20} MB.`);
  const { format, code, map } = Object(parseBoundedJson(text, "The aglet's code", MAX_FIELDS));
  if (format !== 1 || typeof code !== 'string' || typeof map !== 'string') {
    throw new Error("The aglet's code is in a format that this server does not know. Upgrade aglets here.");
  }
  return { hash: hashOf(text), text, code, map };
}

function hashOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}
