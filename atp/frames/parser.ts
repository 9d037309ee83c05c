import { AtpError } from '../error.ts';
import { MAX_HEAD_BYTES } from '../limits.ts';
import { CRLF, countIn, type Frame, type Head, parseHead, parseStartLine } from './frame.ts';

const END_OF_HEAD = Buffer.from(CRLF + CRLF);
const NOTHING = Buffer.alloc(0);

/** Cuts a stream of bytes into frames. Once it has thrown an `AtpError`, the stream is beyond repair. */
export class FrameParser {
  /** Unread bytes lie from `#start` to `#end`. Those before belong to frames already handed out, and never change. */
  #buffer: Buffer = NOTHING;
  #start = 0;
  #end = 0;
  #head: Head | undefined;
  #bodyLength = 0;

  /** Whether bytes have arrived that `next` has not yet returned. */
  get isMidFrame(): boolean {
    return this.#head !== undefined || this.#start < this.#end;
  }

  /** The memory that it keeps for bytes which `next` has not yet returned. */
  get heldBytes(): number {
    return this.#buffer.length;
  }

  push(chunk: Buffer): void {
    if (this.#start === this.#end) {
      this.#adopt(chunk, chunk.length);
      return;
    }
    if (this.#end + chunk.length > this.#buffer.length) this.#grow(chunk.length);
    this.#end += chunk.copy(this.#buffer, this.#end);
  }

  /** The head of the next frame, as soon as it is complete, so that a frame can be refused before its body comes. */
  peek(): Head | undefined {
    if (this.#head || this.#start === this.#end) return this.#head;
    const window = this.#buffer.subarray(this.#start, Math.min(this.#end, this.#start + MAX_HEAD_BYTES));
    const blankLine = window.indexOf(END_OF_HEAD);
    if (blankLine < 0) {
      checkUnfinishedHead(window);
      return undefined;
    }
    const head = parseHead(this.#take(blankLine + END_OF_HEAD.length));
    this.#bodyLength = head.headers.has('content-length') ? countIn(head, 'content-length') : 0;
    this.#head = head;
    return head;
  }

  /** The next frame, or undefined while more bytes are needed. */
  next(maxBodyBytes: number): Frame | undefined {
    const head = this.peek();
    if (!head) return undefined;
    checkBodySize(this.#bodyLength, maxBodyBytes);
    if (this.#end - this.#start < this.#bodyLength) return undefined;
    this.#head = undefined;
    return { start: head.start, headers: head.headers, bytes: head.bytes, body: this.#take(this.#bodyLength) };
  }

  #take(length: number): Buffer {
    const taken = this.#buffer.subarray(this.#start, this.#start + length);
    this.#start += length;
    // A quiet connection must not keep its last, perhaps huge, frame alive.
    if (this.#start === this.#end) this.#adopt(NOTHING, 0);
    return taken;
  }

  /** Room follows what has arrived, not what was announced: an announcement costs its sender nothing. */
  #grow(extra: number): void {
    const needed = this.#end - this.#start + extra;
    const useful = this.#head ? this.#bodyLength : MAX_HEAD_BYTES;
    const larger = Buffer.allocUnsafe(Math.max(needed, Math.min(2 * needed, useful)));
    this.#adopt(larger, this.#buffer.copy(larger, 0, this.#start, this.#end));
  }

  #adopt(buffer: Buffer, length: number): void {
    this.#buffer = buffer;
    this.#start = 0;
    this.#end = length;
  }
}

export function checkBodySize(bytes: number, maxBodyBytes: number): void {
  if (bytes > maxBodyBytes) {
    throw new AtpError('too-large', `A body of ${bytes} bytes is over the limit of ${maxBodyBytes}. Send it in parts.`);
  }
}

/** Another protocol may never send a blank line, so its first line has to give it away. */
function checkUnfinishedHead(bytes: Buffer): void {
  const lineEnd = bytes.indexOf('\n');
  if (lineEnd >= 0) parseStartLine(bytes.toString('latin1', 0, lineEnd + 1).replace(CRLF, ''));
  if (bytes.length === MAX_HEAD_BYTES) {
    throw new AtpError('too-large', `A frame's head is over the limit of ${MAX_HEAD_BYTES} bytes.`);
  }
}
