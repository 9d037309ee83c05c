import { backOff } from '../../../lib/back-off.ts';
import { LimitExceededException } from '../../../lib/exceptions.ts';
import { inLargestUnit } from '../../../lib/largest-unit.ts';
import { DAY_MS, SECOND_MS } from '../../../lib/time-units.ts';

const MB = 2 ** 20;

/** Sizes count characters of serialized text, or bytes of a parcel. */
export const DEFAULT_LIMITS = {
  stateSize: 16 * MB,
  /** Of the large states that are kept of one owner's aglets that have left, and for how long. */
  keptStateSize: 128 * MB,
  keptStateMs: DAY_MS,
  /** Of one message, reply, post or initial value. */
  valueSize: 16 * MB,
  mailboxCount: 10_000,
  mailboxSize: 64 * MB,
  /** Of one instance, each: calls to the host, timers, open replies. */
  pendingCount: 10_000,
  /** How often one message may be delegated, or queued again, on this server. */
  passCount: 1000,
  /** Of one aglet, each: alarms, priorities, subscriptions, protections. */
  traitCount: 256,
  /** What one aglet may write or post between two checkpoints, and hold in parcels. */
  stagedSize: 64 * MB,
  /** For each owner. */
  storageSize: 1024 * MB,
  propertyCount: 1000,
  propertySize: 64 * 1024,
  portCount: 100,
  /** The names of one owner's ports that this server keeps as a name server. */
  nameCount: 1000,
  /** The queues of posts for which a withdrawn post is all that is known of their senders. */
  withdrawnCount: 100_000,
  /** Of one owner's outbox, and of one port. */
  backlogCount: 10_000,
  backlogSize: 256 * MB,
  /** Lines of console output from one instance in `logWindowMs`. */
  logLines: 5000,
  logWindowMs: 10 * SECOND_MS,
  /** Calls at work on one site at one time, for all aglets together. */
  concurrentServices: 4,

  /** How long a change that nothing has revealed stays in memory at each of two steps: in its turn, and after it. */
  unsavedMs: 250,
  replyMs: 60 * SECOND_MS,
  futureReplyMs: 3500 * SECOND_MS,
  /** How long a retract, a dispose or a stop waits for the aglet before acting on its last checkpoint. */
  patienceMs: 10 * SECOND_MS,
  /** How long others wait for any other operation on an aglet. */
  operationMs: 45 * SECOND_MS,
  /** How long a port may turn a post down, for a reason that may pass, before the post is set aside. */
  postPatienceMs: DAY_MS,
  /** How long a collector's request is held while its port stays empty. */
  collectWaitMs: 240 * SECOND_MS,
  /** How long a server of a shared port may leave a post, or a greeting, unanswered before it is doubted. */
  failoverStepMs: 2 * SECOND_MS,
  firstRetryMs: 100,
  longestRetryMs: 5 * SECOND_MS,
  /** One transfer in doubt makes its peer keep every later receipt, so new transfers pause this far past it. */
  unsettledSpan: 100_000,
  /** An aglet that is stopped this often within `strikeWindowMs` is quarantined. */
  strikes: 3,
  strikeWindowMs: 600 * SECOND_MS,
  /** How long traces of departed aglets, their code and their storage are kept. */
  retentionMs: 30 * DAY_MS,
  sweepEveryMs: DAY_MS,
};

export type Limits = typeof DEFAULT_LIMITS;

/** Added to the wait for another server. Its own time limit should end first, since it can say more about why. */
export const NETWORK_ALLOWANCE_MS = 10 * SECOND_MS;

/** Each wait is twice the one before, up to the longest. */
export function* retryDelays({ firstRetryMs, longestRetryMs }: Limits): Generator<number, never> {
  for (let pauses = 0; ; pauses++) yield backOff(pauses, firstRetryMs, longestRetryMs);
}

export function megabytes(size: number): string {
  return inLargestUnit(size, { MB });
}

export function checkValueSize({ length }: { length: number }, what: string, { limits }: { limits: Limits }): void {
  if (length <= limits.valueSize) return;
  throw new LimitExceededException(`${what} is ${megabytes(length)}, and the limit is ${megabytes(limits.valueSize)}.`);
}
