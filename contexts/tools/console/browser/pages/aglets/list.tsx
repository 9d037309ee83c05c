import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AgletRow } from '../../../calls/aglets/listing.ts';
import { useParameter } from '../../live/location.ts';
import { useLive } from '../../live/use-live.ts';
import { Button } from '../../ui/button.tsx';
import { Segments } from '../../ui/fields.tsx';
import { formatNumber } from '../../ui/format.ts';
import { Card, PageHeader } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { type Column, PagedTable, usePaging } from '../../ui/table.tsx';
import { Owner } from '../../ui/text.tsx';
import { AgletPage } from './aglet.tsx';
import { CreateDialog } from './create.tsx';
import { RetractDialog } from './dialogs.tsx';
import { AgletLink, StateBadge } from './labels.tsx';

export function AgletsPage({ rest: [id] }: { rest: string[] }): JSX.Element {
  return id ? <AgletPage id={id} /> : <AgletList />;
}

function AgletList(): JSX.Element {
  const paging = usePaging();
  const [where, setWhere] = useParameter('where');
  const live = useLive('aglets', { ...paging.request, where }, { topics: ['aglets'] });
  // The columns change with the rows, which come a moment after the choice.
  const shown = live.data?.where ?? where;
  const isAway = shown === 'away';
  const isEnded = shown === 'ended';
  const [dialog, setDialog] = useState<'create' | { id?: string; from?: string }>();
  const close = (): void => setDialog(undefined);
  const withCount = (words: string, count?: number): string => (count ? `${words} · ${formatNumber(count)}` : words);

  const columns: Column<AgletRow>[] = [
    { title: 'Aglet', cell: ({ id, className }) => <AgletLink id={id} className={className} /> },
    { title: 'Owner', cell: ({ owner }) => <Owner id={owner} /> },
    {
      title: 'State',
      cell: ({ state, context }) => (
        <>
          <StateBadge state={state} /> {context && <span class="muted small nowrap">in /{context}</span>}
        </>
      ),
    },
    {
      title: isAway ? 'Last known at' : isEnded ? 'Ended at' : 'Status',
      cell: ({ text }) => text && <span class="status-text">{text}</span>,
    },
  ];
  const retract: Column<AgletRow> = {
    title: 'Actions',
    kind: 'actions',
    cell: ({ id, text, canRetract }) =>
      canRetract && (
        <Button isSmall label={`Retract ${id}`} onClick={() => setDialog({ id, from: text })}>
          Retract
        </Button>
      ),
  };

  return (
    <>
      <PageHeader
        title="Aglets"
        actions={
          <>
            <Button icon="retract" onClick={() => setDialog({})}>
              Retract
            </Button>
            <Button kind="primary" icon="plus" onClick={() => setDialog('create')}>
              Create
            </Button>
          </>
        }
      >
        Those on this server now, and those of yours that have left it or have ended.
      </PageHeader>
      <Card isFlush>
        <PagedTable
          label="aglets"
          paging={paging}
          live={live}
          keyOf={({ id }) => id}
          columns={isAway ? [...columns, retract] : columns}
          tools={
            <Segments
              label="Where they are"
              value={where}
              choices={[
                ['', withCount('Here', live.data?.counts.here)],
                ['away', withCount('Away', live.data?.counts.away)],
                ['ended', 'Ended'],
              ]}
              onChange={(choice) => {
                setWhere(choice);
                paging.setOffset(0);
              }}
            />
          }
          empty={
            isAway ? (
              <Empty icon="send" title="None of your aglets is away">
                One that you dispatch is listed here, with where it is, until it comes back or ends.
              </Empty>
            ) : isEnded ? (
              <Empty icon="trash" title="None of your aglets has ended">
                One that is disposed of, here or on another host, is listed here with its output.
              </Empty>
            ) : (
              <Empty
                icon="aglet"
                title="No aglets are here"
                action={<Button onClick={() => setDialog('create')}>Try a sample</Button>}
              >
                Create one from a sample or from your own code. Visitors from servers that you trust appear here too.
              </Empty>
            )
          }
        />
      </Card>
      {dialog === 'create' ? <CreateDialog onClose={close} /> : dialog && <RetractDialog {...dialog} onClose={close} />}
    </>
  );
}
