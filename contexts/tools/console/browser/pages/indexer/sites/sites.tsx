import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../../../../../common/figures.ts';
import type { SiteRow, SiteTotals } from '../../../../calls/indexer/sites.ts';
import { useAbout } from '../../../live/about.ts';
import { linkTo, useParameter } from '../../../live/location.ts';
import { useLive } from '../../../live/use-live.ts';
import { Button } from '../../../ui/button.tsx';
import { Segments } from '../../../ui/fields.tsx';
import { formatBytes, formatNumber } from '../../../ui/format.ts';
import { Card, PageHeader, Stat, Stats } from '../../../ui/layout.tsx';
import { Empty } from '../../../ui/states.tsx';
import { type Column, PagedTable, usePaging } from '../../../ui/table.tsx';
import { WebLink } from '../../../ui/text.tsx';
import { SiteLink } from '../site-link.tsx';
import { SitePage } from './site.tsx';
import { SyncButton, UnwatchButton } from './site-actions.tsx';
import { Freshness, Progress, Route, State } from './site-cells.tsx';
import { WatchDialog } from './watch-dialog.tsx';

const VIEWS = [
  ['', 'All'],
  ['push', 'Push'],
  ['crawl', 'Crawl'],
  ['troubled', 'Need a look'],
] as const;

const COLUMNS: Column<SiteRow>[] = [
  { title: 'Site', cell: (row) => <SiteAndTroubles row={row} /> },
  { title: 'State', cell: (row) => <State row={row} /> },
  { title: 'Route', cell: (row) => <Route row={row} /> },
  { title: 'Indexed', cell: (row) => <Progress row={row} /> },
  { title: 'Freshness', cell: (row) => <Freshness row={row} /> },
  {
    title: 'Actions',
    kind: 'actions',
    cell: (row) => (
      <>
        <SyncButton site={row.site} isSmall />
        <UnwatchButton row={row} isSmall />
      </>
    ),
  },
];

export function SitesPage({ rest: [site] }: { rest: string[] }): JSX.Element {
  return site ? <SitePage site={site} /> : <SiteList />;
}

function SiteList(): JSX.Element {
  const { searchUrl } = useAbout();
  const paging = usePaging({ limit: 25 });
  const [show, setShow] = useParameter('show');
  const [isAdding, setAdding] = useState(false);
  const live = useLive('sites', { ...paging.request, show }, { topics: ['sites', 'changes'] });
  const totals = live.data?.totals.sites ? live.data.totals : undefined;
  const add = (words: string): JSX.Element => (
    <Button kind="primary" icon="plus" onClick={() => setAdding(true)}>
      {words}
    </Button>
  );
  const choose = (view: string): void => {
    setShow(view);
    paging.setOffset(0);
  };
  const empty = totals ? (
    <Empty icon="check" title={show === 'troubled' ? 'No site needs a look' : 'No site has this route'} />
  ) : (
    <Empty icon="globe" title="No site is watched yet" action={add('Add your first site')}>
      A site with an aglet server gets a detector, which reports changes as they happen. Any other is crawled.
    </Empty>
  );
  return (
    <>
      <PageHeader title="Sites" actions={add('Add a site')}>
        What this indexer watches, and how fresh it is.{' '}
        {searchUrl && <WebLink url={searchUrl}>Open its search page</WebLink>}
      </PageHeader>
      {totals && <Totals totals={totals} />}
      <Card isFlush>
        <PagedTable
          label="sites"
          paging={paging}
          live={live}
          keyOf={({ site }) => site}
          columns={COLUMNS}
          empty={empty}
          tools={totals && <Segments label="Show" choices={VIEWS} value={show} onChange={choose} />}
        />
      </Card>
      {isAdding && <WatchDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Totals({ totals: { sites, pushed, pages, bytes, troubled } }: { totals: SiteTotals }): JSX.Element {
  return (
    <Stats>
      <Stat label="Sites by push">
        {formatNumber(pushed)} <span class="muted small">of {formatNumber(sites)}</span>
      </Stat>
      <Stat label="Pages">{formatNumber(pages)}</Stat>
      <Stat label="Received">{formatBytes(bytes)}</Stat>
      <Stat label="Need a look" tone={troubled > 0 ? 'warn' : undefined}>
        {formatNumber(troubled)}
      </Stat>
    </Stats>
  );
}

function SiteAndTroubles({ row: { site, problem, heldRemovals, failureCount } }: { row: SiteRow }): JSX.Element {
  return (
    <div class="site-name">
      <SiteLink site={site} />
      {problem && <p class="muted small reason">{problem}</p>}
      {failureCount > 0 && <p class="muted small">{counted(failureCount, 'page')} cannot be read</p>}
      {heldRemovals > 0 && (
        <p class="small">
          <a class="held" href={linkTo(['removals'], { site })}>
            {counted(heldRemovals, 'removal')} held
          </a>
        </p>
      )}
    </div>
  );
}
