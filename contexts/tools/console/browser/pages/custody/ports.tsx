import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { linkTo } from '../../live/location.ts';
import { useLive } from '../../live/use-live.ts';
import { Button } from '../../ui/button.tsx';
import { formatBytes, formatNumber } from '../../ui/format.ts';
import { Card, PageHeader } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { PagedTable, Table, usePaging } from '../../ui/table.tsx';
import { Badge, Owner, Time } from '../../ui/text.tsx';
import { PortBadge, PortPage } from './port.tsx';
import { PortDialog } from './port-dialog.tsx';

export function PortsPage({ rest: [name] }: { rest: string[] }): JSX.Element {
  return name ? <PortPage name={name} /> : <PortList />;
}

function PortList(): JSX.Element {
  const paging = usePaging();
  const live = useLive('ports', paging.request, { everyMs: 1500 });
  const [isOpening, setOpening] = useState(false);
  const following = live.data?.following ?? [];
  return (
    <>
      <PageHeader
        title="Ports"
        actions={
          <Button kind="primary" icon="plus" onClick={() => setOpening(true)}>
            Open a port
          </Button>
        }
      >
        Named mailboxes, where posts and aglets wait until they are collected.
      </PageHeader>
      <Card isFlush>
        <PagedTable
          label="ports"
          paging={paging}
          live={live}
          keyOf={({ name }) => name}
          columns={[
            { title: 'Port', cell: ({ name }) => <a href={linkTo(['ports', name])}>{name}</a> },
            { title: 'State', cell: (port) => <PortBadge {...port} /> },
            { title: 'Owner', cell: ({ owner }) => <Owner id={owner} /> },
            { title: 'Posts', kind: 'number', cell: ({ posts }) => formatNumber(posts) },
            { title: 'Aglets', kind: 'number', cell: ({ aglets }) => formatNumber(aglets) },
            { title: 'Size', kind: 'number', cell: ({ size }) => formatBytes(size) },
          ]}
          empty={
            <Empty icon="inbox" title="No ports are here">
              Open one, and aglets can post their results to it while whoever wants them is away.
            </Empty>
          }
        />
      </Card>
      {following.length > 0 && (
        <Card title="Standing orders" hint="Ports elsewhere that this server keeps collecting from." isFlush>
          <Table
            label="standing orders"
            rows={following}
            keyOf={({ port, address }) => `${address} ${port}`}
            empty={null}
            columns={[
              { title: 'Port', cell: ({ port }) => port },
              { title: 'At', cell: ({ address }) => address || 'found by name' },
              { title: 'Into', cell: ({ port, into }) => into ?? port },
              { title: 'Collected', cell: ({ collectedAt }) => (collectedAt ? <Time at={collectedAt} /> : 'not yet') },
              { title: 'State', cell: ({ problem }) => problem ?? <Badge tone="good">waiting</Badge> },
            ]}
          />
        </Card>
      )}
      {isOpening && <PortDialog onClose={() => setOpening(false)} />}
    </>
  );
}
