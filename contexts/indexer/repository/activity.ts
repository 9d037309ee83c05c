import { MINUTE_MS } from '../../../lib/time-units.ts';

/** Each span is kept as so many steps, and no more. */
export const SPANS = {
  hour: { stepMs: MINUTE_MS, steps: 60 },
  day: { stepMs: 30 * MINUTE_MS, steps: 48 },
  week: { stepMs: 180 * MINUTE_MS, steps: 56 },
  month: { stepMs: 720 * MINUTE_MS, steps: 60 },
} as const;

export type Span = keyof typeof SPANS;

export interface Amounts {
  added: number;
  modified: number;
  removed: number;
  /** Of the digests that came, heartbeats included. */
  bytes: number;
}

export interface ActivityStep extends Amounts {
  /** When it began, in milliseconds since 1970. */
  at: number;
}

/** How much has changed, and how much was sent to say so, over time. */
export interface Activity {
  /** Every step of the span, oldest first. The last holds `now`. Without `site`, of all sites, past ones included. */
  series(range: { span: Span; now: number; site?: string }): Promise<ActivityStep[]>;
}

/** Stands for a site in the sums of all sites. */
export const ALL_SITES = '';
export const NOTHING: Amounts = { added: 0, modified: 0, removed: 0, bytes: 0 };

export function isNothing({ added, modified, removed, bytes }: Amounts): boolean {
  return added + modified + removed + bytes === 0;
}

/** For each span, the step that holds `now`, and its slot in a ring of that span's steps. */
export function slotsAt(now: number): { span: string; slot: number; at: number }[] {
  return Object.entries(SPANS).map(([span, { stepMs, steps }]) => {
    const step = Math.floor(now / stepMs);
    return { span, slot: step % steps, at: step * stepMs };
  });
}

/** Every step of the span up to `now`, from what its ring holds. */
export function seriesFrom(ring: ActivityStep[], span: Span, now: number): ActivityStep[] {
  const { stepMs, steps } = SPANS[span];
  const stored = new Map(ring.map((step) => [step.at, step]));
  const first = Math.floor(now / stepMs) - steps + 1;
  return Array.from({ length: steps }, (_, index) => {
    const at = (first + index) * stepMs;
    return { at, ...NOTHING, ...stored.get(at) };
  });
}
