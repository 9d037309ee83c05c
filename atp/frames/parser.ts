import { AtpError } from '../error.ts';
import { MAX_HEAD_BYTES } from '../limits.ts';
import { ByteQueue } from './byte-queue.ts';
import { CRLF, countIn, type Frame, type Head, parseHead, parseStartLine } from './frame.ts';

const END_OF_HEAD = Buffer.from(CRLF + CRLF);

/** Cuts a stream of bytes into frames. Once it has thrown an `AtpError`, the stream is beyond repair. */
export class FrameParser {
  readonly #unread = new ByteQueue();
  #head: Head | undefined;
  #bodyLength = 0;

  /** Whether bytes have arrived that `next` has not yet returned. */
  get isMidFrame(): boolean {
    return this.#head !== undefined || this.#unread.length > 0;
  }

  /** The memory that it keeps for bytes which `next` has not yet returned. */
  get heldBytes(): number {
    return this.#unread.heldBytes;
  }

  push(chunk: Buffer): void {
    this.#unread.push(chunk, this.#head ? this.#bodyLength : MAX_HEAD_BYTES);
  }

  /** The head of the next frame, as soon as it is complete, so that a frame can be refused before its body comes. */
  peek(): Head | undefined {
    if (this.#head || this.#unread.length === 0) return this.#head;
    const window = this.#unread.peek(MAX_HEAD_BYTES);
    const blankLine = window.indexOf(END_OF_HEAD);
    if (blankLine < 0) {
      checkUnfinishedHead(window);
      return undefined;
    }
    const head = parseHead(this.#unread.take(blankLine + END_OF_HEAD.length));
    this.#bodyLength = head.headers.has('content-length') ? countIn(head, 'content-length') : 0;
    this.#head = head;
    return head;
  }

  /** The next frame, or undefined while more bytes are needed. */
  next(maxBodyBytes: number): Frame | undefined {
    const head = this.peek();
    if (!head) return undefined;
    checkBodySize(this.#bodyLength, maxBodyBytes);
    if (this.#unread.length < this.#bodyLength) return undefined;
    this.#head = undefined;
    return { start: head.start, headers: head.headers, body: this.#unread.take(this.#bodyLength) };
  }

  /** Gives up the bytes that follow the last frame. */
  takeRest(): Buffer {
    return this.#unread.take(this.#unread.length);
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
