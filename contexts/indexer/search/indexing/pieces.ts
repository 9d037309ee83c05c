import { randomInt } from 'node:crypto';

// Text is cut at spaces, and at the punctuation that neither ties parts together nor ends a clause in Chinese. So no
// word lies across two pieces. Nearly every piece has been met before, and is told by its hash without being cut out.

const [ENDS_ALWAYS, ENDS_BEFORE_SPACE, ENDS_AFTER_WORD, IN_WORD] = [1, 2, 4, 8];
const KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  const flag = (kind: number, signs: RegExp): number => (signs.test(String.fromCharCode(code)) ? kind : 0);
  return (
    flag(ENDS_ALWAYS, /[ "$%&()*/<=>@[\\\]^`{|}~]/) |
    flag(ENDS_BEFORE_SPACE, /[.,:;!?]/) |
    flag(ENDS_AFTER_WORD, /[,;]/) |
    flag(IN_WORD, /\w/)
  );
});
const SPACE = 0x20;

/** For the two halves of a hash of 64 bits. They are secret, so no page can be written whose pieces share a hash. */
const [LOW_FACTOR, HIGH_FACTOR] = [2 * randomInt(2 ** 30) + 1, 2 * randomInt(2 ** 30) + 1];
/** A slot has the two halves of a hash, and the piece's number. */
const SLOT = 3;
const FREE = -2;
/** The number of a piece that is to be passed over. */
export const NO_WORD = -1;

/** Turns text into numbers, one for each piece. */
export class PieceTable {
  readonly #learn: (piece: string) => number;
  /** Never over half full. */
  #slots = new Int32Array(SLOT * 64).fill(FREE);
  #size = 0;

  /** `learn` is asked once for each different piece. */
  constructor(learn: (piece: string) => number) {
    this.#learn = learn;
  }

  read(text: string): { words: number[]; starts: number[] } {
    const words: number[] = [];
    const starts: number[] = [];
    const { length } = text;
    const codes = codesOf(text);
    let start = 0;
    let low = LOW_FACTOR;
    let high = HIGH_FACTOR;
    for (let place = 0, kindBefore = 0; place <= length; place++) {
      const code = codes[place] as number;
      const kind = code < KINDS.length ? (KINDS[code] as number) : 0;
      const endsPiece =
        kind & ENDS_ALWAYS ||
        (kind & ENDS_AFTER_WORD && kindBefore === IN_WORD) ||
        (kind & ENDS_BEFORE_SPACE && codes[place + 1] === SPACE);
      kindBefore = kind;
      if (!endsPiece) {
        low = Math.imul(low ^ (low >>> 15) ^ code, LOW_FACTOR);
        high = Math.imul(high ^ (high >>> 13) ^ code, HIGH_FACTOR);
        continue;
      }
      let word = place > start ? (this.#slots[this.#slotOf(low, high) + 2] as number) : NO_WORD;
      if (word === FREE) {
        word = this.#learn(textOf(codes, start, place));
        this.#put(low, high, word);
      }
      if (word !== NO_WORD) {
        words.push(word);
        starts.push(start);
      }
      start = place + 1;
      low = LOW_FACTOR;
      high = HIGH_FACTOR;
    }
    return { words, starts };
  }

  /** Where this hash is, or belongs. */
  #slotOf(low: number, high: number): number {
    const slots = this.#slots;
    let slot = SLOT * ((high >>> 4) & (slots.length / SLOT - 1));
    while (slots[slot + 2] !== FREE && (slots[slot] !== low || slots[slot + 1] !== high))
      slot = (slot + SLOT) % slots.length;
    return slot;
  }

  #put(low: number, high: number, word: number): void {
    const slots = this.#slots;
    slots.set([low, high, word], this.#slotOf(low, high));
    if (2 * SLOT * ++this.#size <= slots.length) return;
    this.#slots = new Int32Array(4 * slots.length).fill(FREE);
    this.#size = 0;
    for (let slot = 0; slot < slots.length; slot += SLOT)
      if (slots[slot + 2] !== FREE)
        this.#put(slots[slot] as number, slots[slot + 1] as number, slots[slot + 2] as number);
  }
}

const SHARED_CODES = new Uint16Array(1 << 16);
const SHARED_BYTES = Buffer.from(SHARED_CODES.buffer);
const bytesOf = (codes: Uint16Array): Buffer => (codes === SHARED_CODES ? SHARED_BYTES : Buffer.from(codes.buffer));

/** With a space after them. V8 has many kinds of string, and a loop that meets them all is slow. */
function codesOf(text: string): Uint16Array {
  const codes = text.length < SHARED_CODES.length ? SHARED_CODES : new Uint16Array(text.length + 1);
  bytesOf(codes).write(text, 'utf16le');
  codes[text.length] = SPACE;
  return codes;
}

/** A slice of the page's text would keep all of it alive. */
function textOf(codes: Uint16Array, start: number, end: number): string {
  return bytesOf(codes).toString('utf16le', 2 * start, 2 * end);
}
