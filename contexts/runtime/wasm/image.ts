import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { IllegalArgumentException } from '../../../lib/exceptions.ts';
import { decodeNumber, encodeNumber, type Image } from '../../../lib/wasm/protocol.ts';
import { PAGE_BYTES } from './limits.ts';
import type { Global } from './web-assembly.ts';

// An image is `GLOBAL,…;PAGE;…`. A page is `PIECE,…` of equal sizes, each deflated and in base64. A page or a piece
// is empty if all its bytes are zero.
// Stores hold images, so add to this and change nothing.

/** No state may be larger by default, and the text is made outside the sandbox. */
export const MAX_IMAGE_LENGTH = 16 * 2 ** 20;
const MAX_PAGES = 2 ** 16;
/** One changed byte changes all of its piece's text, and that is what a checkpoint writes and a hop sends. */
const PIECE_BYTES = 4096;
const DEFLATING = { level: 1, windowBits: 12, memLevel: 6, chunkSize: PIECE_BYTES + 64 };
const ZEROS = Buffer.alloc(PAGE_BYTES);

export function imageOf(memory: ArrayBuffer, globals: Global[]): Image {
  let image = globals.map(({ value }) => encodeNumber(value)).join();
  for (let start = 0; start < memory.byteLength; start += PAGE_BYTES) {
    image += `;${textOfPage(new Uint8Array(memory, start, PAGE_BYTES))}`;
    if (image.length > MAX_IMAGE_LENGTH) return { fault: `has over ${MAX_IMAGE_LENGTH >> 20} MB of memory to save` };
  }
  return image;
}

function textOfPage(page: Uint8Array): string {
  if (ZEROS.equals(page)) return '';
  return Array.from({ length: PAGE_BYTES / PIECE_BYTES }, (_, index) => {
    const piece = page.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
    return ZEROS.compare(piece, 0, PIECE_BYTES, 0, PIECE_BYTES) === 0
      ? ''
      : deflateRawSync(piece, DEFLATING).toString('base64');
  }).join();
}

function pageFrom(text: string): Buffer {
  if (!text) return ZEROS;
  const pieces = text.split(',', PAGE_BYTES / PIECE_BYTES + 1);
  const size = PAGE_BYTES / pieces.length;
  return Buffer.concat(
    pieces.map((piece) => {
      const bytes = piece
        ? inflateRawSync(Buffer.from(piece, 'base64'), { maxOutputLength: Math.ceil(size) })
        : ZEROS.subarray(0, size);
      if (bytes.length !== size) throw new Error('A page is cut short.');
      return bytes;
    }),
  );
}

/** An image as it arrives, which any host on the way may have changed. */
export class ParsedImage {
  readonly #globals: string[];
  readonly #pages: string[];

  constructor(image: string) {
    const [globals, ...pages] = image.split(';', MAX_PAGES + 2);
    this.#globals = globals ? globals.split(',', MAX_PAGES) : [];
    this.#pages = pages;
  }

  get pages(): number {
    return this.#pages.length;
  }

  /** `grownTo` gives a new instance's memory at that number of pages. */
  restore(grownTo: (pages: number) => ArrayBuffer, globals: Global[]): void {
    try {
      if (globals.length !== this.#globals.length) throw new Error('It has other globals.');
      for (const [index, global] of globals.entries()) global.value = decodeNumber(this.#globals[index] as string);
      const memory = grownTo(this.pages);
      for (const [index, text] of this.#pages.entries()) {
        const page = new Uint8Array(memory, index * PAGE_BYTES, PAGE_BYTES);
        const saved = pageFrom(text);
        // Writing zeros over zeros would make the system find memory for them.
        if (!saved.equals(page)) page.set(saved);
      }
    } catch {
      throw new IllegalArgumentException('The saved memory is damaged. Make a new instance with instantiate().');
    }
  }
}
