import { describeDuration } from '../../../common/figures.ts';
import type { ScoutReport } from '../../../indexer/reports/reports.ts';

export function describeNextTry(nextTry: string): string {
  const waitMs = Date.parse(nextTry) - Date.now();
  return waitMs > 0 ? `in ${describeDuration(waitMs)}` : 'now';
}

export function describeRoute({ verdict, reason, nextTry, paceMs }: ScoutReport): string {
  if (nextTry) return `${verdict}: ${reason}. Its crawl is paused, and scouts try it ${describeNextTry(nextTry)}`;
  return `${verdict}: ${reason}${paceMs ? `. It gets a pause of ${paceMs} ms after each request` : ''}`;
}
