import type { Connection } from '../connections/connection.ts';
import { AtpError } from '../error.ts';
import { type Draft, encodeFrame, type Frame, type Head } from '../frames/frame.ts';
import { FrameParser } from '../frames/parser.ts';
import type { Tap } from '../frames/tap.ts';
import { MAX_HANDSHAKE_BODY_BYTES } from '../limits.ts';

/** A socket whose peer has yet to prove who it is: read only on demand, in small frames, and against a deadline. */
export class Opening {
  readonly socket: Connection;
  /** May already hold the bytes that follow the handshake. */
  readonly parser = new FrameParser();
  tap: Tap | undefined;
  readonly #deadline: NodeJS.Timeout;
  readonly #onFinish: (() => void) | undefined;

  constructor(socket: Connection, timeoutMs: number, onFinish?: () => void) {
    this.socket = socket;
    this.#onFinish = onFinish;
    const giveUp = (): Connection =>
      socket.destroy(new AtpError('timeout', `No handshake within ${timeoutMs / 1000} s.`));
    this.#deadline = setTimeout(giveUp, timeoutMs).unref();
    socket.once('close', () => this.finish());
  }

  /** Lifts the deadline. */
  finish(): void {
    clearTimeout(this.#deadline);
    this.#onFinish?.();
  }

  write(draft: Draft): void {
    this.tap?.('sent', draft);
    this.socket.write(encodeFrame(draft));
  }

  /** The head of the frame that `readFrame` will return. */
  peekHead(): Promise<Head> {
    return this.#readUntil(() => this.parser.peek());
  }

  async readFrame(): Promise<Frame> {
    const frame = await this.#readUntil(() => this.parser.next(MAX_HANDSHAKE_BODY_BYTES));
    this.tap?.('received', frame);
    return frame;
  }

  /** The next bytes, past the parser. The socket is left paused. */
  async readChunk(): Promise<Buffer> {
    this.checkOpen();
    const { socket } = this;
    const chunk = await new Promise<unknown>((resolve) => {
      const settle = (value: unknown): void => {
        socket.pause().off('data', settle).off('end', settle).off('close', settle);
        resolve(value);
      };
      socket.on('data', settle).on('end', settle).on('close', settle).resume();
    });
    if (Buffer.isBuffer(chunk)) return chunk;
    throw this.#reasonForEnd();
  }

  checkOpen(): void {
    if (this.socket.destroyed || this.socket.readableEnded) throw this.#reasonForEnd();
  }

  async #readUntil<T>(parse: () => T | undefined): Promise<T> {
    for (;;) {
      const parsed = parse();
      if (parsed) return parsed;
      this.parser.push(await this.readChunk());
    }
  }

  #reasonForEnd(): Error {
    return this.socket.errored ?? new AtpError('closed', 'The connection was closed during the handshake.');
  }
}
