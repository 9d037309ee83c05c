import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../../../../common/figures.ts';
import type { Applicant } from '../../../../../runtime/services/audit/applicants.ts';
import { call } from '../../live/call.ts';
import { useLive } from '../../live/use-live.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { Card, PageHeader } from '../../ui/layout.tsx';
import { Empty } from '../../ui/states.tsx';
import { PagedTable, usePaging } from '../../ui/table.tsx';
import { Count, Owner, Time } from '../../ui/text.tsx';
import { AdmitDialog, type Candidate } from './admit-dialog.tsx';

const LIVE = { topics: ['audit'], everyMs: 15_000 };

export function ApplicantCount(): JSX.Element {
  return <Count value={useLive('applicants', { limit: 1 }, LIVE).data?.total} />;
}

export function AdmissionPage(): JSX.Element {
  const [admitting, setAdmitting] = useState<Candidate>();
  const admitByKey = (
    <Button icon="plus" onClick={() => setAdmitting({ key: '' })}>
      Admit a key
    </Button>
  );
  return (
    <>
      <PageHeader title="Admission" actions={admitByKey}>
        No aglet comes in until you admit its owner.
      </PageHeader>
      <Applicants onAdmit={setAdmitting} />
      <Barred onAdmit={setAdmitting} />
      {admitting && <AdmitDialog candidate={admitting} onClose={() => setAdmitting(undefined)} />}
    </>
  );
}

interface ListProps {
  onAdmit(candidate: Candidate): void;
}

function Applicants({ onAdmit }: ListProps): JSX.Element {
  const paging = usePaging();
  const refuse = (key: string): Promise<string> =>
    call('refuse', { key }).then(() => 'Refused. It will not be listed as asking again.');
  return (
    <Card title="Asking to come in" hint="Only the key is proved. The rest is what it says of itself." isFlush>
      <PagedTable
        label="applicants"
        paging={paging}
        live={useLive('applicants', paging.request, LIVE)}
        keyOf={({ key }) => key}
        columns={[
          { title: 'Key', cell: ({ key }) => <Owner id={key} canCopy /> },
          { title: 'Wants to', cell: (applicant) => <Wish {...applicant} /> },
          { title: 'Last tried', cell: ({ lastAt }) => <Time at={lastAt} /> },
          { title: 'Tries', kind: 'number', cell: ({ attempts }) => attempts },
          {
            title: 'Decide',
            kind: 'actions',
            cell: ({ key, claim }) => (
              <div class="row">
                <Button isSmall kind="primary" onClick={() => onAdmit({ key, asked: claim?.sites })}>
                  Approve
                </Button>
                <ActionButton isSmall action={() => refuse(key)}>
                  Refuse
                </ActionButton>
              </div>
            ),
          },
        ]}
        empty={
          <Empty icon="door" title="Nobody is asking">
            When a stranger's aglet or message is turned away, its key appears here.
          </Empty>
        }
      />
    </Card>
  );
}

function Wish({ className, claim }: Applicant): JSX.Element {
  if (!claim) return <>reach this server</>;
  const { home, sites } = claim;
  return (
    <>
      send {className} from <span class="mono">{home}</span>
      {sites && sites.length > 0 && <div class="muted small">to read {sites.join(', ')}</div>}
    </>
  );
}

function Barred({ onAdmit }: ListProps): JSX.Element | null {
  const paging = usePaging({ prefix: 'refused-', limit: 20 });
  const live = useLive('barred', paging.request, LIVE);
  if (!live.data?.total && !paging.typed) return null;
  return (
    <Card title="Refused" hint={`${counted(live.data?.total ?? 0, 'key')} that you refused or untrusted.`} isFlush>
      <PagedTable
        label="refused keys"
        paging={paging}
        live={live}
        keyOf={(key) => key}
        columns={[
          { title: 'Key', cell: (key) => <Owner id={key} canCopy /> },
          {
            title: 'Decide',
            kind: 'actions',
            cell: (key) => (
              <Button isSmall onClick={() => onAdmit({ key })}>
                Admit after all
              </Button>
            ),
          },
        ]}
        empty={null}
      />
    </Card>
  );
}
