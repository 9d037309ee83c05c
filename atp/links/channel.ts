import { setImmediate as nextTurn } from 'node:timers/promises';
import { networkOf } from '../addresses/network.ts';
import type { Connection } from '../connections/connection.ts';
import { AtpError } from '../error.ts';
import { compress, decompress } from '../frames/compression.ts';
import { countIn, type Draft, type Frame } from '../frames/frame.ts';
import type { Tap } from '../frames/tap.ts';
import type { Session } from '../handshake/session.ts';
import type { AtpLimits } from '../limits.ts';
import type { Peer } from '../transport.ts';
import type { Account, MemoryBudget } from './memory-budget.ts';

export interface ChannelReader {
  /** Throwing closes the channel. */
  onFrame(frame: Frame): void;
  onClose(reason: unknown): void;
  /** A busy channel is not closed for being quiet. */
  isBusy(): boolean;
  /** A larger body ends the connection, before it is read or inflated. */
  maxBodyBytes(): number;
}

interface Outgoing {
  draft: Draft;
  compressed?: Draft;
  onSent(): void;
}

const MAX_FRAMES_A_WRITE = 64;
/**
 * Requests that are read together are committed and answered together. Without a bound, those between two busy servers
 * merge into one convoy, and each server idles while the other works on it.
 */
const MAX_REQUESTS_A_TURN = 16;

/** Carries encrypted frames both ways, in order, on a socket that has been through its handshake. */
export class Channel {
  readonly #socket: Connection;
  readonly #session: Session;
  readonly #limits: AtpLimits;
  readonly #tap: Tap | undefined;
  readonly #outbox: Outgoing[] = [];
  readonly #account: Account;
  readonly #eviction = new AbortController();
  /** What the account has been charged for unfinished frames. */
  #bufferedBytes = 0;
  /** By the wall clock, which unlike the monotonic one goes on while the machine sleeps. */
  #heardAt = Date.now();
  #isGathering = false;
  #isCompressing = false;
  #slowSenderCheck: NodeJS.Timeout | undefined;
  /** Pending while a large frame is being decompressed, or others have a turn. Later frames, and the news of a close, wait for it. */
  #pause: Promise<void> | undefined;

  constructor(socket: Connection, session: Session, limits: AtpLimits, budget: MemoryBudget, tap?: Tap) {
    this.#socket = socket;
    this.#session = session;
    this.#limits = limits;
    this.#tap = tap;
    this.#account = budget.open(networkOf(socket.remoteAddress ?? ''), (reason) => {
      socket.destroy(reason);
      this.#eviction.abort(reason);
    });
  }

  get peer(): Peer {
    return this.#session.peer;
  }

  /** How long nothing has come from the peer. */
  get silentMs(): number {
    return this.#socket.destroyed ? Number.POSITIVE_INFINITY : Math.abs(Date.now() - this.#heardAt);
  }

  open(reader: ChannelReader): void {
    const socket = this.#socket;
    socket.on('data', (chunk: Buffer) => {
      this.#heardAt = Date.now();
      this.#session.push(chunk);
      this.#deliver(reader);
    });
    socket.on('timeout', () => this.#onQuiet(reader));
    socket.on('end', () => socket.destroy());
    socket.on('close', async () => {
      clearTimeout(this.#slowSenderCheck);
      while (this.#pause) await this.#pause;
      this.#account.close();
      reader.onClose(socket.errored ?? 'The other end hung up.');
    });
    socket.setTimeout(this.#limits.idleMs).resume();
    this.#deliver(reader);
  }

  /** The body must not change until `onSent` is called. */
  send(draft: Draft, onSent?: () => void): void {
    // The peer decides how many responses wait for it to read them. Our own requests are not its doing.
    const owedBytes = 'status' in draft.start ? draft.body.length : 0;
    this.#account.change(owedBytes);
    const release = (): void => {
      this.#account.change(-owedBytes);
      onSent?.();
    };
    this.#outbox.push({ draft, compressed: undefined, onSent: release });
    if (!this.#isGathering) this.#writeAndGather();
  }

  /** Write the frames that wait, up to one whose body is large enough to be compressed on another thread. */
  flush(): void {
    try {
      while (this.#outbox.length > 0 && !this.#isCompressing && !this.#socket.destroyed) this.#write(this.#takeReady());
    } catch (error) {
      this.#socket.destroy(error as Error);
    }
    if (this.#socket.destroyed) this.#outbox.length = 0;
  }

  /** A write costs more than all else of a small frame, so those that follow one in the same tick go out together. */
  readonly #writeAndGather = (): void => {
    this.#isGathering = this.#outbox.length > 0 && !this.#isCompressing;
    if (!this.#isGathering) return;
    this.flush();
    process.nextTick(this.#writeAndGather);
  };

  #takeReady(): Required<Outgoing>[] {
    const ready: Required<Outgoing>[] = [];
    for (const outgoing of this.#outbox) {
      const compressed = outgoing.compressed ?? compress(outgoing.draft);
      if (compressed instanceof Promise) {
        void this.#writeWhenCompressed(outgoing, compressed);
        break;
      }
      this.#tap?.('sent', { ...compressed, body: outgoing.draft.body });
      outgoing.compressed = compressed;
      if (ready.push(outgoing as Required<Outgoing>) === MAX_FRAMES_A_WRITE) break;
    }
    this.#outbox.splice(0, ready.length);
    return ready;
  }

  async #writeWhenCompressed(outgoing: Outgoing, compressing: Promise<Draft>): Promise<void> {
    this.#isCompressing = true;
    try {
      outgoing.compressed = await compressing;
    } catch (error) {
      this.#socket.destroy(error as Error);
    }
    this.#isCompressing = false;
    this.flush();
  }

  #write(frames: Required<Outgoing>[]): void {
    const socket = this.#socket;
    const records = this.#session.seal(...frames.map(({ compressed }) => compressed));
    const sent = (): void => {
      for (const { onSent } of frames) onSent();
    };
    socket.cork();
    for (const record of records) socket.write(record, record === records.at(-1) ? sent : undefined);
    socket.uncork();
    this.#session.prepare();
  }

  #deliver(reader: ChannelReader): void {
    try {
      let requests = 0;
      while (!this.#pause && !this.#socket.errored) {
        if (requests === MAX_REQUESTS_A_TURN) {
          this.#pause = this.#deliverLater(nextTurn(undefined), 0, reader);
          return;
        }
        const maxBodyBytes = reader.maxBodyBytes();
        const received = this.#session.next(maxBodyBytes);
        if (!received) {
          this.#watchSender();
          return;
        }
        clearTimeout(this.#slowSenderCheck);
        this.#slowSenderCheck = undefined;
        if ('method' in received.start) requests++;
        const frame = decompress(received, maxBodyBytes, this.#eviction.signal);
        if (frame instanceof Promise) {
          this.#pause = this.#deliverLater(frame, received.body.length + countIn(received, 'size'), reader);
        } else this.#handOver(frame, reader);
      }
    } catch (error) {
      this.#socket.destroy(error as Error);
    } finally {
      const growth = this.#session.heldBytes - this.#bufferedBytes;
      this.#bufferedBytes += growth;
      this.#account.change(growth);
    }
  }

  async #deliverLater(coming: Promise<Frame | undefined>, heldBytes: number, reader: ChannelReader): Promise<void> {
    this.#socket.pause();
    this.#account.change(heldBytes);
    try {
      const frame = await coming.finally(() => this.#account.change(-heldBytes));
      if (frame) this.#handOver(frame, reader);
      this.#pause = undefined;
      this.#socket.resume();
      this.#deliver(reader);
    } catch (error) {
      this.#pause = undefined;
      this.#socket.destroy(error as Error);
    }
  }

  #handOver(frame: Frame, reader: ChannelReader): void {
    this.#tap?.('received', frame);
    reader.onFrame(frame);
  }

  #watchSender(): void {
    if (this.#slowSenderCheck || !this.#session.isMidFrame || this.#socket.destroyed) return;
    const { slowSenderMs, slowSenderBytes } = this.#limits;
    const dueBytes = this.#socket.bytesRead + slowSenderBytes;
    this.#slowSenderCheck = setTimeout(() => {
      this.#slowSenderCheck = undefined;
      if (this.#socket.bytesRead >= dueBytes) this.#watchSender();
      else this.#socket.destroy(new AtpError('timeout', 'The other end was too slow to finish a frame.'));
    }, slowSenderMs);
  }

  #onQuiet(reader: ChannelReader): void {
    const socket = this.#socket;
    if (socket.writableLength > 0) socket.destroy(new AtpError('timeout', 'The other end stopped reading.'));
    else if (reader.isBusy()) socket.setTimeout(this.#limits.idleMs);
    else socket.destroy(new AtpError('closed', 'It had been idle.'));
  }
}
