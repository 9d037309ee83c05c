import PQueue from 'p-queue';
import { summarize } from '../../../atp/error.ts';
import type { Digest } from '../../../lib/digest.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { deserialize } from '../../../lib/serialization.ts';
import { type Clock, systemClock } from '../../common/time/clock.ts';
import { Routine, UNTIL_WOKEN } from '../../common/time/routine.ts';
import type { Log } from '../../runtime/core/events.ts';
import { type BaseLookup, checkDigest, decodeDigest, type PackedDigest } from '../../sites/digests/codec.ts';
import { keepThread } from '../../sites/digests/thread.ts';
import type { ApplyOutcome, Repository } from '../repository/repository.ts';
import type { DigestQueue, QueuedDigest } from './digest-queue.ts';

/** A digest that has been dealt with. If it was applied, search shows its changes by now. */
export interface Receipt {
  digest: Digest;
  outcome: ApplyOutcome;
  agletId: string;
  bytes: number;
}

interface IntakeParts {
  digests: DigestQueue;
  repository: Repository;
  /** Brings search up to the end of the feed, with `catchUp` of ../search/projection.ts. */
  catchUpSearch(): Promise<void>;
  /** When `catchUpSearch` takes longer, that is the intake's `problem`. Default: never. */
  slowSearchMs?: number;
}

const RETRY_MS = 2000;
const MAX_REASON_LENGTH = 2000;
const MAX_BARE_DIGEST_BYTES = 65_536;

/** Takes digests from their queue into the repository and the search index, one at a time and from each detector in turn. */
export class Intake {
  readonly #parts: IntakeParts;
  readonly #log: Log;
  readonly #clock: Clock;
  readonly #listeners = new Set<(receipt: Receipt) => void>();
  /** Of digests that the repository has, and search does not show yet. */
  readonly #unshown: Receipt[] = [];
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #drains: Routine;
  #isClosed = false;
  #problem = '';
  #catchingUpSince?: number;

  constructor(parts: IntakeParts, log: Log, clock: Clock = systemClock) {
    this.#parts = parts;
    this.#log = log;
    this.#clock = clock;
    this.#drains = new Routine(clock, () => this.#drain());
  }

  /** Why digests are waiting in their queue, if they are. */
  get problem(): string {
    const { slowSearchMs = Number.POSITIVE_INFINITY } = this.#parts;
    const isSlow = this.#catchingUpSince !== undefined && this.#clock.now() - this.#catchingUpSince > slowSearchMs;
    return this.#problem || (isSlow ? 'search is slow to take changes' : '');
  }

  async start(): Promise<void> {
    keepThread();
    await this.#parts.digests.open(() => this.#drainSoon());
    this.#drainSoon();
  }

  /** Returns how to stop listening. */
  listen(listener: (receipt: Receipt) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Change the repository between two digests. Resolves when search shows the change. */
  change<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#turns.add(async () => {
      // Told afterwards, a receipt could undo the change, as by raising an alert for a site that is gone.
      const count = this.#problem ? 0 : this.#unshown.length;
      if (count > 0)
        await this.#catchUpSearch().then(
          () => this.#tell(count),
          () => {},
        );
      const value = await work();
      await this.#catchUpSearch();
      return value;
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#drains.stop();
    await this.#turns.onIdle();
  }

  #catchUpSearch(): Promise<void> {
    this.#catchingUpSince = this.#clock.now();
    return this.#parts.catchUpSearch().finally(() => {
      this.#catchingUpSince = undefined;
    });
  }

  #tell(count: number): void {
    for (const receipt of this.#unshown.splice(0, count)) for (const listener of this.#listeners) listener(receipt);
  }

  #drainSoon(): void {
    // After a failure, an arrival does not cut the pause short.
    if (!this.#problem) void this.#drains.runSoon();
  }

  async #drain(): Promise<number> {
    const hadProblem = this.#problem !== '';
    let mayHaveMore: boolean;
    try {
      mayHaveMore = await this.#turns.add(() => this.#advance());
    } catch (error) {
      if (!hadProblem) this.#log(`Digests wait, because the index cannot be written: ${messageOf(error)}`, 'error');
      this.#problem = messageOf(error);
      return RETRY_MS;
    }
    if (hadProblem) this.#log('The index can be written again.');
    return mayHaveMore || hadProblem ? 0 : UNTIL_WOKEN;
  }

  /** Search takes one batch while the repository takes the next. Resolves to whether there may be more to do. */
  async #advance(): Promise<boolean> {
    const mayHaveMore = this.#unshown.length > 0 || (await this.#takeBatch());
    const count = this.#unshown.length;
    // While search fails, further digests are better off in the queue than their receipts in memory.
    const isAhead = mayHaveMore && !this.#problem && !this.#isClosed;
    const [shown, next] = await Promise.allSettled([this.#catchUpSearch(), isAhead && this.#takeBatch()]);
    if (shown.status === 'rejected') throw shown.reason;
    // Listeners ask whether all is well.
    if (next.status === 'fulfilled') this.#problem = '';
    this.#tell(count);
    if (next.status === 'rejected') throw next.reason;
    return next.value || this.#unshown.length > 0;
  }

  /** Resolves to whether there may be more. */
  async #takeBatch(): Promise<boolean> {
    const { digests } = this.#parts;
    const endsAt = this.#clock.now() + digests.batchMs;
    do {
      if (!(await digests.take((post) => this.#apply(post)))) return false;
    } while (this.#clock.now() < endsAt && !this.#isClosed);
    return true;
  }

  /** The queue lets go of a digest only after the repository has it. Applying one twice changes nothing. */
  async #apply(post: QueuedDigest): Promise<void> {
    const packed = await this.#read(post);
    if (!packed) return;
    shortenReasons(packed.digest);
    const from = { agletId: post.sender, bytes: post.body.length };
    const outcome = await this.#parts.repository.apply(packed, { ...from, at: this.#clock.now() });
    this.#unshown.push({ digest: packed.digest, outcome, ...from });
  }

  /** Gives nothing if the post is at fault, and rejects if the repository is. */
  async #read(post: QueuedDigest): Promise<PackedDigest | undefined> {
    let failedLookUp: unknown;
    const lookUp: BaseLookup = (site, version) =>
      this.#parts.repository.content(site, version).catch((error) => {
        failedLookUp = error;
        throw error;
      });
    try {
      return await unpack(post, lookUp);
    } catch (error) {
      if (failedLookUp) throw failedLookUp;
      this.#log(`A post from the aglet ${post.sender} is set aside: ${summarize(error)}`, 'warn');
      return undefined;
    }
  }
}

/** They go into the log, alerts and the status of all sites, which one host must not be able to swamp. */
function shortenReasons(digest: Digest): void {
  digest.error &&= digest.error.slice(0, MAX_REASON_LENGTH);
  for (const failure of digest.failures) failure.reason = failure.reason.slice(0, MAX_REASON_LENGTH);
}

/** A digest that names pages comes packed. One that names none may come as a plain value. */
async function unpack({ type, body }: QueuedDigest, lookUp: BaseLookup): Promise<PackedDigest> {
  if (type === 'bytes') return decodeDigest(body, lookUp);
  const bare =
    body.length <= MAX_BARE_DIGEST_BYTES ? deserialize<Partial<Digest> | null>(Buffer.from(body).toString()) : null;
  if (bare?.changes?.length !== 0 || bare.failures?.length !== 0) {
    throw new Error('It is not a digest, or names pages without having been packed.');
  }
  return { digest: checkedOrFailed(bare), contents: new Map() };
}

/** No host has checked a plain value. If it can be told whose turn it is, its fault becomes that site's error. */
function checkedOrFailed(bare: Partial<Digest>): Digest {
  try {
    return checkDigest(bare);
  } catch (error) {
    const { site, epoch, seq, request, progress } = bare;
    const failed = { site, epoch, seq, request, progress, status: 'failed', changes: [], failures: [] };
    return checkDigest({ ...failed, error: messageOf(error) });
  }
}
