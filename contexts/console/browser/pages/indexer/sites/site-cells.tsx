import type { JSX } from 'preact';
import { counted } from '../../../../../common/figures.ts';
import { isFull } from '../../../../../crawler/schedule/reports.ts';
import type { SiteRow } from '../../../../calls/indexer/sites.ts';
import { linkTo } from '../../../shell/route.ts';
import { formatDuration, formatNumber } from '../../../ui/format.ts';
import { Meter } from '../../../ui/layout.tsx';
import { Badge, type Tone } from '../../../ui/text.tsx';

type OfRow = { row: SiteRow };

export const STATES: Record<SiteRow['state'], [tone: Tone, meaning: string]> = {
  quiet: ['good', 'Its detector is alive, and has nothing more to report.'],
  reading: ['info', 'A pass is under way.'],
  limited: ['warn', 'It has more to fetch than its limits allow now.'],
  manual: ['neutral', 'It is looked at only when you sync it.'],
  failing: ['bad', 'Its detector cannot look at the site.'],
  silent: ['bad', 'Its detector has missed its heartbeats.'],
  resting: ['neutral', 'Its host does not let its detector work now.'],
  repairing: ['warn', 'It is getting a new detector.'],
  waiting: ['warn', 'Its host has yet to collect the detector.'],
  stalled: ['bad', 'Its changes wait, and none is lost.'],
};

export function SiteLink({ site }: { site: string }): JSX.Element {
  return (
    <a class="address" href={linkTo(['sites', site])}>
      {site}
    </a>
  );
}

export function State({ row: { state } }: OfRow): JSX.Element {
  return <Badge tone={STATES[state][0]}>{state}</Badge>;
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

export function Freshness({ row: { site, lagMs, isLate, contract, crawl } }: OfRow): JSX.Element {
  if (lagMs === undefined) return <span class="muted small">No pass has ended</span>;
  const lag = lagMs < 1000 ? 'Up to date' : `${formatDuration(lagMs, Math.round)} behind`;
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
        tone={isLate ? 'bad' : 'good'}
      />
    </div>
  );
}
