import type { JSX } from 'preact';
import { formatDuration } from '../../../../../../../lib/largest-unit.ts';
import { counted } from '../../../../../../common/figures.ts';
import { isOutOfTouch, isTroubled, SITE_STATES } from '../../../../../../indexer/reports/site-states.ts';
import { isFull } from '../../../../../../sites/crawler/schedule/reports.ts';
import type { SiteRow } from '../../../../calls/indexer/sites.ts';
import { formatNumber } from '../../../ui/format.ts';
import { Meter } from '../../../ui/layout.tsx';
import { Badge } from '../../../ui/text.tsx';

type OfRow = { row: SiteRow };

export function State({ row: { state } }: OfRow): JSX.Element {
  return <Badge tone={SITE_STATES[state][0]}>{state}</Badge>;
}

export function Route({ row: { route, routeReason } }: OfRow): JSX.Element {
  return (
    <div class="site-route">
      {route === 'push' ? 'Push' : 'Crawl'}
      <p class="muted reason">{routeReason}</p>
    </div>
  );
}

export function Progress({ row: { site, pages, pass, crawl } }: OfRow): JSX.Element {
  const indexed = counted(pages, 'page');
  const [done, left] = crawl?.waiting ? [pages, crawl.waiting] : [pass?.checked ?? 0, pass?.remaining ?? 0];
  const fate = crawl && isFull(crawl) ? 'over its limit' : 'to go';
  if (left === 0) return <span class="nowrap">{indexed}</span>;
  return (
    <>
      <span class="nowrap">{indexed}</span>
      <Meter label={`Progress of ${site}`} value={done} max={done + left} words={`${formatNumber(left)} ${fate}`} />
    </>
  );
}

export function Freshness({ row }: OfRow): JSX.Element {
  const { site, state, lagMs, isLate, contract, crawl } = row;
  if (lagMs === undefined) return <span class="muted small">No pass has ended</span>;
  if (isOutOfTouch(state) && !isLate)
    return <span class="muted small">Unknown for the last {formatDuration(Math.max(lagMs, 1000), Math.round)}</span>;
  const isWell = !isTroubled(row);
  const fresh = isWell ? 'Up to date' : 'Just checked';
  const lag = lagMs < 1000 ? fresh : `${formatDuration(lagMs, Math.round)} behind`;
  const promisedMs = crawl ? crawl.intervals?.greatestMs : contract?.delayMs;
  if (promisedMs === undefined) return <span class="muted small">{lag}; no limit</span>;
  const words = `${lag}, ${isLate ? 'over' : 'within'} ${formatDuration(promisedMs)}`;
  // The bar is what is left of the contract's time, so a fresh site has a full one. So has a late one, in red.
  const value = isLate ? promisedMs : promisedMs - lagMs;
  return (
    <div class="nowrap">
      <Meter
        label={`Freshness of ${site}`}
        value={value}
        max={promisedMs}
        words={words}
        tone={isLate ? 'bad' : isWell ? 'good' : 'warn'}
      />
    </div>
  );
}
