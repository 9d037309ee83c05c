import type { JSX } from 'preact';
import { counted, percent } from '../../../../../common/figures.ts';
import type { Eviction, Measure, OwnerUsage } from '../../../../../runtime/services/policy/public-types.ts';
import { call } from '../../live/call.ts';
import { linkTo } from '../../live/location.ts';
import { useLive } from '../../live/use-live.ts';
import { ActionButton } from '../../ui/button.tsx';
import { confirm } from '../../ui/dialog.tsx';
import { formatBytes, formatNumber } from '../../ui/format.ts';
import { Card, Meter, PageHeader } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, PagedTable, usePaging } from '../../ui/table.tsx';
import { Owner } from '../../ui/text.tsx';
import { Readable } from './readable.tsx';

const NEARLY_FULL = 0.8;

export function VisitorsPage(): JSX.Element {
  return (
    <>
      <PageHeader title="Visitors">
        What each admitted owner may read, and what it uses here against its quotas.
      </PageHeader>
      <Owners />
      <Usage />
      <VisitingAglets />
    </>
  );
}

function Owners(): JSX.Element {
  const paging = usePaging({ prefix: 'owners-', limit: 20 });
  return (
    <Card title="Owners" isFlush>
      <PagedTable
        label="owners"
        paging={paging}
        live={useLive('owners', paging.request)}
        keyOf={({ owner }) => owner}
        columns={[
          {
            title: 'Owner',
            cell: ({ owner, waiting, heldPosts }) => (
              <>
                <Owner id={owner} canCopy />
                {waiting && <div class="muted small">Its aglets wait: {waiting}.</div>}
                {heldPosts > 0 && (
                  <div class="small">
                    <a href={linkTo(['outbox'])}>{counted(heldPosts, 'held post')}</a>
                  </div>
                )}
              </>
            ),
          },
          { title: 'May read', cell: ({ reads }) => <Readable {...reads} /> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ owner }) => (
              <ActionButton isSmall action={() => untrust(owner)}>
                Untrust
              </ActionButton>
            ),
          },
        ]}
        empty={
          <Empty icon="gauge" title="Nobody is admitted" action={<a href={linkTo(['admission'])}>See who is asking</a>}>
            Each owner that you admit is shown here with the sites that it may read.
          </Empty>
        }
      />
    </Card>
  );
}

function Usage(): JSX.Element | null {
  const paging = usePaging({ prefix: 'usage-', limit: 20 });
  const live = useLive('owners', paging.request);
  if (!live.data?.total && !paging.typed) return null;
  return (
    <Card title="Usage" hint="CPU is a share of one core over the last minute. A day is counted in UTC." isFlush>
      <PagedTable
        label="usage"
        paging={paging}
        live={live}
        keyOf={({ owner }) => owner}
        columns={[
          { title: 'Owner', cell: ({ owner }) => <Owner id={owner} /> },
          meterColumn('CPU', ({ cpu }) => cpu, percent),
          meterColumn('Memory', ({ memory }) => memory, formatBytes),
          meterColumn('Storage', ({ storage }) => storage, formatBytes),
          meterColumn('Sent today', ({ bytes }) => bytes, formatBytes),
          meterColumn('Aglets', ({ aglets }) => aglets, formatNumber),
        ]}
        empty={null}
      />
    </Card>
  );
}

function meterColumn(
  title: string,
  pick: (usage: OwnerUsage) => Measure,
  format: (amount: number) => string,
): Column<OwnerUsage> {
  const cell = (usage: OwnerUsage): JSX.Element | string => {
    const { used, quota } = pick(usage);
    if (quota === null) return format(used);
    const tone = used >= quota ? 'bad' : used >= quota * NEARLY_FULL ? 'warn' : 'info';
    return (
      <div class="nowrap">
        <Meter label={title} value={used} max={quota} tone={tone} words={`${format(used)} of ${format(quota)}`} />
      </div>
    );
  };
  return { title, cell };
}

function VisitingAglets(): JSX.Element {
  const paging = usePaging();
  return (
    <Card title="Their aglets" isFlush>
      <PagedTable
        label="visiting aglets"
        paging={paging}
        live={useLive('visitors', paging.request, { topics: ['aglets'] })}
        keyOf={({ id }) => id}
        columns={[
          { title: 'Aglet', cell: ({ id, className }) => <a href={linkTo(['aglets', id])}>{className}</a> },
          { title: 'Owner', cell: ({ owner }) => <Owner id={owner} /> },
          { title: 'State', cell: ({ state }) => state },
          { title: 'History', cell: ({ id }) => <a href={linkTo(['audit'], { aglet: id })}>Audit log</a> },
          {
            title: 'Actions',
            kind: 'actions',
            cell: ({ id, className }) => (
              <ActionButton isSmall action={() => evict(id, className)}>
                Evict
              </ActionButton>
            ),
          },
        ]}
        empty={<Empty icon="aglet" title="No visitor is here" />}
      />
    </Card>
  );
}

async function untrust(key: string): Promise<string | undefined> {
  const body =
    'Its aglets stop at once and are sent home. Those that cannot go stay here, inactive. Posts that have not left are held.';
  if (!(await confirm({ title: 'Untrust this owner?', body, action: 'Untrust', isDangerous: true }))) return;
  const evictions = await call('untrust', { key });
  const gone = evictions.filter(({ outcome }) => outcome === 'home').length;
  return `Untrusted. ${gone} of ${counted(evictions.length, 'aglet')} went home.${await describeHeld(key)}`;
}

async function evict(id: string, className: string): Promise<string | undefined> {
  const body =
    'It stops at once and is sent home, and its posts are held. Its owner stays admitted, and may send another.';
  if (!(await confirm({ title: `Evict ${className}?`, body, action: 'Evict', isDangerous: true }))) return;
  const eviction = await call('evict', { id });
  return describeEviction(eviction) + (await describeHeld(eviction.owner));
}

async function describeHeld(owner: string): Promise<string> {
  const count = await call('heldPosts', { owner });
  return count > 0 ? ` Release or discard its ${counted(count, 'held post')} in the Outbox.` : '';
}

function describeEviction({ outcome, home, reason }: Eviction): string {
  if (outcome === 'home') return `It has gone home to ${home}`;
  throw new Error(`It is stopped, but has not gone home. ${reason ?? ''}`);
}
