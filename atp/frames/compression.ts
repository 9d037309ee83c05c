import { randomInt } from 'node:crypto';
import { addAbortSignal } from 'node:stream';
import { promisify } from 'node:util';
import { createInflateRaw, deflateRaw, deflateRawSync, inflateRawSync } from 'node:zlib';
import { AtpError } from '../error.ts';
import { countIn, type Draft, type Frame } from './frame.ts';
import { checkBodySize } from './parser.ts';

const ENCODING = 'deflate';
/** Less is about one packet, and deflating it would take longer than sending the bytes saved. */
const MIN_BYTES = 1536;
const MIN_SAVING_BYTES = 96;
/** Up to this, the work takes less time than a trip to the thread pool is worth. */
const MAX_INLINE_BYTES = 32 * 1024;
const SAMPLE_BYTES = 2048;
const POOL_CHUNK_BYTES = 256 * 1024;
const MAX_PADDING_BYTES = 32;

const deflateInPool = promisify(deflateRaw);

/**
 * The draft with its body compressed, if that pays. Only a large body yields a promise. Each body is compressed by
 * itself, so its encrypted length says nothing about its head or about any other frame.
 */
export function compress(draft: Draft): Draft | Promise<Draft> {
  const { body } = draft;
  if (body.length < MIN_BYTES || looksRandom(body)) return draft;
  if (body.length > MAX_INLINE_BYTES) {
    return deflateInPool(body, { chunkSize: POOL_CHUNK_BYTES }).then((deflated) => smallerOf(draft, deflated));
  }
  // Setting up zlib's full-size tables would take longer than compressing a small body.
  const windowBits = Math.min(15, Math.ceil(Math.log2(body.length)) + 1);
  return smallerOf(draft, deflateRawSync(body, { windowBits, memLevel: windowBits - 7, chunkSize: body.length }));
}

/** The frame with its body as the sender meant it. Only a large body yields a promise, which `signal` can cut short. */
export function decompress(frame: Frame, maxBodyBytes: number, signal?: AbortSignal): Frame | Promise<Frame> {
  const encoding = frame.headers.get('content-encoding');
  if (!encoding) return frame;
  if (encoding !== ENCODING) throw new AtpError('protocol', `The only content-encoding known here is ${ENCODING}.`);
  const size = countIn(frame, 'size');
  checkBodySize(size, maxBodyBytes);

  const accept = (body: Buffer): Frame => (body.length === size ? { ...frame, body } : refuseBody());
  if (Math.max(size, frame.body.length) > MAX_INLINE_BYTES) {
    return inflateInPool(frame.body, size, signal).then(accept, refuseBody);
  }
  try {
    return accept(inflateRawSync(frame.body, { maxOutputLength: size, chunkSize: size + 64 }));
  } catch (cause) {
    return refuseBody(cause);
  }
}

async function inflateInPool(deflated: Buffer, maxBytes: number, signal?: AbortSignal): Promise<Buffer> {
  const stream = createInflateRaw({ chunkSize: Math.min(maxBytes + 64, POOL_CHUNK_BYTES) }).end(deflated);
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of signal ? addAbortSignal(signal, stream) : stream) {
    length += chunk.length;
    if (length > maxBytes) throw new RangeError(`It inflates to more than ${maxBytes} bytes.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}

function refuseBody(cause?: unknown): never {
  throw new AtpError('protocol', 'A compressed body is damaged, or is not of its declared size.', { cause });
}

function smallerOf(draft: Draft, deflated: Buffer): Draft {
  const size = draft.body.length;
  if (deflated.length > size - MIN_SAVING_BYTES) return draft;
  // A guess that matches a secret in the same body shortens it by a byte or so (BREACH). The padding blurs that.
  const pad = 'x'.repeat(randomInt(MAX_PADDING_BYTES));
  return { start: draft.start, headers: { ...draft.headers, 'content-encoding': ENCODING, size, pad }, body: deflated };
}

/** Two bytes of compressed data are equal once in 256 tries; in anything worth compressing, far more often. */
function looksRandom(body: Uint8Array): boolean {
  const samples = Math.min(body.length, SAMPLE_BYTES);
  const seen = new Array<number>(256).fill(0);
  let equalPairs = 0;
  for (let i = 0; i < samples; i++) {
    const byte = body[Math.floor((i * body.length) / samples)] ?? 0;
    const earlier = seen[byte] ?? 0;
    equalPairs += earlier;
    seen[byte] = earlier + 1;
  }
  const pairs = (samples * (samples - 1)) / 2;
  return equalPairs / pairs < 1.5 / 256;
}
