import { Duplex } from 'node:stream';
import type { Connection } from '../connections/connection.ts';
import { AtpError } from '../error.ts';
import { MAX_PIECE_BYTES, type Piece } from './envelope.ts';

const NOTHING = Buffer.alloc(0);

/** Either end of a tunnel: a byte stream made of pieces that may be lost, repeated or late. */
export abstract class TunnelEnd extends Duplex implements Connection {
  bytesRead = 0;
  #bytesAcknowledged = 0;
  /** The write in progress. It is kept until the other end has all of it. */
  #unacknowledged: Buffer = NOTHING;
  #onWritten: (() => void) | undefined;
  #quiet: NodeJS.Timeout | undefined;

  constructor() {
    super({ readableHighWaterMark: MAX_PIECE_BYTES });
    this.once('close', () => clearTimeout(this.#quiet));
  }

  setTimeout(ms: number): this {
    clearTimeout(this.#quiet);
    if (!this.destroyed) this.#quiet = setTimeout(() => this.emit('timeout'), ms).unref();
    return this;
  }

  /** There are new bytes for the other end. */
  protected abstract onOutput(): void;

  protected get hasOutput(): boolean {
    return this.#unacknowledged.length > 0;
  }

  /** The same bytes are given again until they are acknowledged. */
  protected nextPiece(maxBytes: number): Piece {
    return { at: this.#bytesAcknowledged, ack: this.bytesRead, bytes: this.#unacknowledged.subarray(0, maxBytes) };
  }

  get bytesWritten(): number {
    return this.#bytesAcknowledged + this.#unacknowledged.length;
  }

  /** Takes what is new in a piece. A reader that is behind gets nothing, so the piece will come again. */
  protected takePiece({ at, ack, bytes }: Piece): void {
    const delivered = ack - this.#bytesAcknowledged;
    if (at > this.bytesRead || delivered > this.#unacknowledged.length) {
      throw new AtpError('protocol', 'A piece does not fit into its tunnel.');
    }
    const fresh = bytes.subarray(this.bytesRead - at);
    if (delivered > 0) this.#release(delivered);
    if (fresh.length > 0 && this.readableLength < MAX_PIECE_BYTES) {
      this.bytesRead += fresh.length;
      this.#quiet?.refresh();
      this.push(fresh);
    }
  }

  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.#unacknowledged = Buffer.concat(chunks.map(({ chunk }) => chunk));
    if (this.hasOutput) {
      this.#onWritten = done;
      this.onOutput();
    } else done();
  }

  #release(count: number): void {
    this.#bytesAcknowledged += count;
    this.#quiet?.refresh();
    this.#unacknowledged = count < this.#unacknowledged.length ? this.#unacknowledged.subarray(count) : NOTHING;
    if (!this.hasOutput) this.#onWritten?.();
  }
}
