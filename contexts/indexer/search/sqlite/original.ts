import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Shown } from '../indexing/indexed-page.ts';

/** What is read of a page only when it is a result, or is removed. */
export interface Original {
  shown: Shown;
  /** What it counts for in the vocabulary. */
  words: string;
}

/** Better compression would take as long as all the rest of indexing. */
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } };

export const packOriginal = (original: Original): Uint8Array => brotliCompressSync(JSON.stringify(original), QUICKLY);
export const unpackOriginal = (packed: Uint8Array): Original => JSON.parse(brotliDecompressSync(packed).toString());
