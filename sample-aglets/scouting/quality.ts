import type { Route, RouteChange, RouteQuality, RouteSample, ScoutSettings } from 'aglets';
import { hurstExponent, mean } from './hurst.ts';

/** The samples in a scout's round, and those of the crawl that a forager judges. */
export const ROUND = 8;
export const WINDOW = 16;
/** So many of the latest samples show how a site is doing now. Fewer say nothing about its delay. */
export const LATEST = 4;

export function isLost({ outcome }: RouteSample): boolean {
  return outcome !== 'answered';
}

export function median(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  return mean(sorted.slice(Math.floor((sorted.length - 1) / 2), Math.floor(sorted.length / 2) + 1));
}

export function delaysIn(samples: RouteSample[]): number[] {
  return samples.filter((sample) => !isLost(sample)).map(({ ms }) => ms);
}

/** Of the last `count` samples of a series. */
export function qualityOf(series: RouteSample[], count: number): RouteQuality {
  const judged = series.slice(Math.max(series.length - count, 0));
  const delays = delaysIn(judged);
  const delayMs = delays.length > 0 ? median(delays) : undefined;
  return {
    delayMs,
    variationMs: delayMs === undefined ? undefined : mean(delays.map((ms) => Math.abs(ms - delayMs))),
    samples: judged.length,
    timeouts: judged.filter(({ outcome }) => outcome === 'timeout').length,
    refusals: judged.filter(({ outcome }) => outcome === 'refused').length,
    hurst: hurstExponent(series.map((sample) => (isLost(sample) ? Number.POSITIVE_INFINITY : sample.ms))),
  };
}

/** Why no `outOf` samples that begin with these can meet the threshold for losses, if that is so. */
export function excessOfLosses(quality: RouteQuality, outOf: number, { losses }: ScoutSettings): string | undefined {
  const { timeouts, refusals, samples } = quality;
  if (timeouts + refusals <= losses * outOf) return undefined;
  const kinds = [timeouts > 0 && `${timeouts} timed out`, refusals > 0 && `${refusals} failed`].filter(Boolean);
  return samples === 1
    ? `its last request ${timeouts > 0 ? 'timed out' : 'failed'}`
    : `of its last ${samples} requests, ${kinds.join(' and ')}`;
}

function excessOfDelay(quality: RouteQuality, { delay, variation }: ScoutSettings): string | undefined {
  const { delayMs = 0, variationMs = 0 } = quality;
  if (delayMs > delay) return `its delay of ${Math.ceil(delayMs)} ms is over the limit of ${delay} ms`;
  if (variationMs > variation)
    return `its delay varies by ${Math.ceil(variationMs)} ms, over the limit of ${variation} ms`;
  return undefined;
}

/**
 * A `fault` pauses a route, and a `strain` only slows it. The operator wants a named site even if it is always slow,
 * and must hear from its crawl if it is down, so that is paused for time-outs alone.
 */
export function excessOf(
  { isNamed }: Route,
  quality: RouteQuality,
  outOf: number,
  settings: ScoutSettings,
): { fault?: string; strain?: string } {
  const slowness = quality.samples >= Math.min(LATEST, outOf) ? excessOfDelay(quality, settings) : undefined;
  const excess = excessOfLosses(quality, outOf, settings) ?? slowness;
  return isNamed && quality.timeouts <= settings.losses * outOf ? { strain: excess } : { fault: excess };
}

/**
 * The wait after a route's nth failure in a row. Each multiplies it by 4^H, as doubling the span of time multiplies the
 * variance of the summed delays: by 2 for noise, and by 4 for congestion that persists.
 */
function retryMs(failures: number, hurst: number, { retry, longestRetry }: ScoutSettings): number {
  return Math.round(Math.min((retry / 2) * 4 ** (hurst * failures), longestRetry));
}

/** One request at a time, and as long a rest after each as the site now takes to answer. */
export function slowed(reason: string, delayMs: number, settings: ScoutSettings): RouteChange {
  return { verdict: 'slowed', reason, paceMs: Math.min(Math.max(Math.ceil(delayMs), 1), settings.delay) };
}

export const PASSED: RouteChange = { verdict: 'passed', reason: 'it meets the threshold', paceMs: 0 };

/** Hands a route to the scouts, for later. Too short a series counts as noise, and nothing but losses as persistent. */
export function congested(route: Route, quality: RouteQuality, reason: string, settings: ScoutSettings): RouteChange {
  const failures = route.failures + 1;
  const isDead = route.series.length > 1 && route.series.every(isLost);
  const nextTry = Date.now() + retryMs(failures, isDead ? 1 : (quality.hurst ?? 0.5), settings);
  return { verdict: 'congested', reason, quality, failures, nextTry };
}
