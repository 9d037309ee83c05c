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

  /** The records of these frames, of which small ones share one. All must be sent, and before those of the next. */
  seal(...drafts: Draft[]): Buffer[] {
    const records: Buffer[] = [];
    const parts: Uint8Array[] = [];
    let room = MAX_RECORD_CONTENT_BYTES;
    const endRecord = (): void => {
      records.push(this.#writer.seal(parts.length > 1 ? Buffer.concat(parts) : (parts[0] as Uint8Array)));
      parts.length = 0;
      room = MAX_RECORD_CONTENT_BYTES;
    };
    const add = (bytes: Uint8Array): void => {
      for (let at = 0; at < bytes.length; ) {
        const part = bytes.length <= room && at === 0 ? bytes : bytes.subarray(at, at + room);
        parts.push(part);
        at += part.length;
        room -= part.length;
        if (room === 0) endRecord();
      }
    };
    for (const draft of drafts) {
      add(encodeHead(draft));
      add(draft.body);
    }
    if (parts.length > 0) endRecord();
    return records;
  }

  /** Set up the next ciphers now, while the peer works, so that neither the next frame in nor the next out waits for that. */
  prepare(): void {
    this.#reader.prepare();
    this.#writer.prepare();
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
