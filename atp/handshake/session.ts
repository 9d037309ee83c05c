import { type Draft, encodeHead, type Frame } from '../frames/frame.ts';
import { FrameParser } from '../frames/parser.ts';
import { MAX_RECORD_CONTENT_BYTES, RecordReader, RecordWriter } from '../frames/records.ts';
import type { Peer } from '../transport.ts';

/** What a handshake yields: a proven peer, and the means to exchange encrypted frames with it. It knows nothing of sockets. */
export class Session {
  readonly peer: Peer;
  readonly #writer: RecordWriter;
  readonly #reader: RecordReader;
  readonly #parser = new FrameParser();

  constructor(peer: Peer, sendKey: Uint8Array, receiveKey: Uint8Array) {
    this.peer = Object.freeze(peer);
    this.#writer = new RecordWriter(sendKey);
    this.#reader = new RecordReader(receiveKey);
  }

  /** Whether bytes have arrived that `next` has not yet returned. */
  get isMidFrame(): boolean {
    return this.#reader.isMidRecord || this.#parser.isMidFrame;
  }

  /** The memory that it keeps for them. */
  get heldBytes(): number {
    return this.#reader.heldBytes + this.#parser.heldBytes;
  }

  /** The records of a frame. All must be sent, and before those of the next. */
  seal(draft: Draft): Buffer[] {
    const head = encodeHead(draft);
    const { body } = draft;
    const room = MAX_RECORD_CONTENT_BYTES - head.length;
    const records = [this.#writer.seal(Buffer.concat([head, body.subarray(0, room)]))];
    for (let at = room; at < body.length; at += MAX_RECORD_CONTENT_BYTES) {
      records.push(this.#writer.seal(body.subarray(at, at + MAX_RECORD_CONTENT_BYTES)));
    }
    return records;
  }

  push(chunk: Buffer): void {
    this.#reader.push(chunk);
  }

  /** The peer's next frame, or undefined while more bytes are needed. One that is too large fails at its head. */
  next(maxBodyBytes: number): Frame | undefined {
    for (;;) {
      const frame = this.#parser.next(maxBodyBytes);
      if (frame) return frame;
      const content = this.#reader.next();
      if (!content) return undefined;
      this.#parser.push(content);
    }
  }
}
