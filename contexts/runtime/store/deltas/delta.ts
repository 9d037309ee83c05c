import { lieWithin, type Span, through } from './spans.ts';

// A delta is a count, then that many triples, then all the new bytes. A triple has the number of new bytes before a
// span, how far its source is from the end of the last one's, and its length. Numbers have 32 bits, the lowest first.
// Stores hold deltas and servers exchange them, so change nothing.

const COUNT_BYTES = 4;
const SPAN_BYTES = 12;

export interface Delta {
  /** Of the text that it gives. */
  size: number;
  /** What that has of the text before. */
  copied: Span[];
  /** The rest, which is in `bytes`. */
  added: Span[];
  bytes: Buffer;
}

/** Whether a delta can hold these spans of a text of that size. */
export function canBeWritten(spans: Span[], size: number): boolean {
  return lieWithin(spans, size) && spans.every(([, from, length]) => from + length < 2 ** 31);
}

/** Without spans, it is the whole text. */
export function writeDelta(text: Buffer, spans: Span[]): Buffer {
  const head = Buffer.alloc(COUNT_BYTES + spans.length * SPAN_BYTES);
  const parts: Buffer[] = [head];
  let offset = head.writeUInt32LE(spans.length);
  let [end, sourceEnd] = [0, 0];
  for (const [at, from, length] of spans) {
    for (const number of [at - end, from - sourceEnd, length]) offset = head.writeInt32LE(number, offset);
    parts.push(text.subarray(end, at));
    [end, sourceEnd] = [at + length, from + length];
  }
  return Buffer.concat([...parts, text.subarray(end)]);
}

/** Throws if it is damaged. */
export function readDelta(bytes: Buffer, maxSpans = Infinity): Delta {
  const count = bytes.readUInt32LE();
  const [copied, added]: [Span[], Span[]] = [[], []];
  let [size, sourceEnd, next] = [0, 0, COUNT_BYTES + count * SPAN_BYTES];
  if (count > maxSpans) throw new RangeError('A delta has too many spans.');
  const add = (length: number): void => {
    if (length !== 0) added.push([size, next, length]);
    size += length;
    next += length;
  };
  for (let offset = COUNT_BYTES; copied.length < count; offset += SPAN_BYTES) {
    add(bytes.readInt32LE(offset));
    const [from, length] = [sourceEnd + bytes.readInt32LE(offset + 4), bytes.readInt32LE(offset + 8)];
    copied.push([size, from, length]);
    size += length;
    sourceEnd = from + length;
  }
  add(bytes.length - next);
  if (!lieWithin(copied, size) || !lieWithin(added, size)) throw new RangeError('A delta is damaged.');
  return { size, copied, added, bytes };
}

export function wholeDelta(bytes: Buffer): Delta {
  return { size: bytes.length, copied: [], added: [[0, 0, bytes.length]], bytes };
}

/** The text that the last of them gives. It works backwards, so that each byte is copied once however many they are. */
export function rebuild(deltas: Delta[]): Buffer {
  const text = Buffer.alloc(deltas.at(-1)?.size ?? 0);
  let wanted: Span[] = [[0, 0, text.length]];
  let missing = text.length;
  for (const { copied, added, bytes } of deltas.toReversed()) {
    for (const [at, from, length] of through(wanted, added)) missing -= bytes.copy(text, at, from, from + length);
    wanted = through(wanted, copied);
  }
  if (missing !== 0) throw new RangeError('A delta refers to bytes that are not there.');
  return text;
}
