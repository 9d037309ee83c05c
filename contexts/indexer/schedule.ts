import { checkCron } from '../runtime/time/cron.ts';

const DEFAULT_MAX_DELAY_MS = 300_000;

/** What is wrong with asking for this schedule and this delay, if anything. */
export function scheduleFault(schedule: string, maxDelayMs: number | undefined): string | undefined {
  if (schedule === 'auto') return undefined;
  if (schedule !== 'manual') return checkCron(schedule);
  return maxDelayMs === undefined ? undefined : 'A manual watch looks only on sync, so it can keep no --max-delay.';
}

export function delayToAskFor(schedule: string, maxDelayMs: number | undefined): number | undefined {
  return maxDelayMs ?? (schedule === 'auto' ? DEFAULT_MAX_DELAY_MS : undefined);
}
