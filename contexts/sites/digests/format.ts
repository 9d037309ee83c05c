import zlib from 'node:zlib';
import { summarize } from '../../../atp/error.ts';
import type { Digest } from '../../../lib/digest.ts';
import { DIGEST_CONTENT_LIMIT } from '../../../lib/services/site.ts';

/** The first byte. It is followed by brotli-compressed JSON of the shape `bodySchema`. */
export const FORMAT = 1;
/** Uncompressed: a full load of content, and room for the URLs and reasons that go with it. */
export const DIGEST_SIZE_LIMIT = DIGEST_CONTENT_LIMIT + 8_000_000;
/** High quality saves a tenth, but is so slow that only a small body can have it. One step above either gains 2%. */
const BROTLI = { high: 10, highUpToBytes: 150_000, usual: 6 };
/** A window no wider than the body, since the memory for it stays with the process. Past 2 MB, it gains about 1%. */
const WINDOW_BITS = { least: 18, most: 21 };

export type ContentChange = Extract<Digest['changes'][number], { version: string }>;

/** The first change that names each version. The others with that version need no content of their own. */
export function firstChanges({ changes }: Digest): ContentChange[] {
  const firsts = new Map<string, ContentChange>();
  for (const change of changes) {
    if (change.change !== 'removed' && !firsts.has(change.version)) firsts.set(change.version, change);
  }
  return [...firsts.values()];
}

export function writeBody(body: { digest: Digest; pages: object[] }): Uint8Array {
  const json = Buffer.from(JSON.stringify(body));
  if (json.length > DIGEST_SIZE_LIMIT) throw tooLarge(DIGEST_SIZE_LIMIT);
  const bodyBits = Math.ceil(Math.log2(json.length));
  const params = {
    [zlib.constants.BROTLI_PARAM_QUALITY]: json.length <= BROTLI.highUpToBytes ? BROTLI.high : BROTLI.usual,
    [zlib.constants.BROTLI_PARAM_LGWIN]: Math.min(Math.max(bodyBits, WINDOW_BITS.least), WINDOW_BITS.most),
    [zlib.constants.BROTLI_PARAM_SIZE_HINT]: json.length,
  };
  return Buffer.concat([Buffer.of(FORMAT), zlib.brotliCompressSync(json, { params })]);
}

/** Throws if the pages come to too much. Each URL counts, since the receiver stores a copy for each. */
export function checkLoad({ changes }: Digest, sizes: Map<string, number>): void {
  let load = 0;
  for (const change of changes) if (change.change !== 'removed') load += sizes.get(change.version) ?? 0;
  if (load > DIGEST_CONTENT_LIMIT) throw tooLarge(DIGEST_CONTENT_LIMIT);
}

export function noContentFor({ version, url }: ContentChange): Error {
  return new Error(`The digest has no content that matches version ${summarize(version)} of ${summarize(url)}.`);
}

export function tooLarge(limit: number): Error {
  return new Error(`The digest is over ${limit / 1e6} MB uncompressed. Send fewer pages in each.`);
}
