import type { Metric } from '../../../common/metric.ts';
import type { Fetcher } from './fetcher.ts';

/** Counts the requests from now on, by outcome: all of them, or those with one purpose. */
export function requestMetric(fetcher: Fetcher, name: string, help: string, onlyPurpose?: string): Metric {
  const counts = { answered: 0, timeout: 0, network: 0 };
  fetcher.observe(({ purpose, outcome }) => {
    if (onlyPurpose === undefined || purpose === onlyPurpose) counts[outcome]++;
  });
  return { name, help, read: () => Object.entries(counts).map(([outcome, count]) => [{ outcome }, count]) };
}
