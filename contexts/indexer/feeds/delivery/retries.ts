import { HOUR_MS, MINUTE_MS } from '../../../../lib/time-units.ts';
import { type HeaderReader, retryAfterMs } from '../../../common/retry-after.ts';
import type { Progress } from '../feed-store.ts';

export interface Failure {
  error: string;
  status?: number;
  header?: HeaderReader;
  /** No retry will mend it. */
  isFinal?: boolean;
}

/** The schedule that Standard Webhooks suggests: about three days in all. */
const DELAYS_MS = [5000, 5 * MINUTE_MS, 30 * MINUTE_MS, ...[2, 5, 10, 14, 20, 24].map((hours) => hours * HOUR_MS)];
/** People want to hear soon after their service is back, however long it was away. The last delay repeats. */
const PATIENT_DELAYS_MS = [5000, 30_000, MINUTE_MS, 2 * MINUTE_MS, 5 * MINUTE_MS, 10 * MINUTE_MS];
const JITTER = 0.1;
const OVERLOADED = [429, 502, 504];
const LONGEST_RETRY_AFTER_MS = 24 * HOUR_MS;
const LONGEST_WAIT_MS = LONGEST_RETRY_AFTER_MS * (1 + JITTER);

/** How long the next message must wait. A wait that began in the future is over: the clock has been set back. */
export function waitBefore({ notBefore, failures, deliveredAt = 0 }: Progress, now: number): number {
  const isFromFuture = failures === 0 ? deliveredAt > now : notBefore - now > LONGEST_WAIT_MS;
  return isFromFuture ? 0 : Math.max(notBefore - now, 0);
}

/** When to try again, if at all. `chance` is from 0 to 1. */
export function afterFailure(
  progress: Progress,
  failure: Failure,
  now: number,
  chance: number,
  isPatient = false,
): Progress {
  const { error, status = 0, header, isFinal } = failure;
  const failed = { ...progress, failures: progress.failures + 1, error };
  const delay = isPatient
    ? (PATIENT_DELAYS_MS[progress.failures] ?? PATIENT_DELAYS_MS.at(-1))
    : DELAYS_MS[progress.failures];
  if (isFinal || delay === undefined) return { ...failed, isPaused: true };
  const asked = (header && retryAfterMs(header, now)) ?? (OVERLOADED.includes(status) ? MINUTE_MS : 0);
  const waitMs = Math.max(delay * (1 + JITTER * chance), Math.min(asked, LONGEST_RETRY_AFTER_MS));
  return { ...failed, notBefore: now + Math.round(waitMs) };
}
