import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Inspection } from '../../../calls/aglets/inspector.ts';
import { call } from '../../live/call.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { confirm } from '../../ui/dialog.tsx';
import { DeactivateDialog, DispatchDialog, MessageDialog, RetractDialog } from './dialogs.tsx';

/** What can be done to an aglet in its present state. `hosts` are the others that it has visited. */
export function AgletActions({ aglet, hosts }: { aglet: Inspection; hosts: string[] }): JSX.Element {
  const { id, className, state, machine, absence } = aglet;
  const [dialog, setDialog] = useState<'message' | 'dispatch' | 'retract' | 'deactivate'>();
  const obstacle = state === 'disposed' ? 'It has ended.' : undefined;
  const props = { id, obstacle, onClose: () => setDialog(undefined) };
  const isStored = state === 'inactive' || state === 'quarantined';
  const canWork = state === 'active' || state === 'inactive';

  const clone = async (): Promise<string> => `The clone is ${(await call('act', { id, op: 'clone' })).copy?.id}.`;
  async function dispose(): Promise<void> {
    const body = `The aglet ${id} ends, and its fields are deleted. This cannot be undone.`;
    if (await confirm({ title: `Dispose of ${className}?`, body, action: 'Dispose', isDangerous: true })) {
      await call('act', { id, op: 'dispose' });
    }
  }

  return (
    <>
      {canWork && (
        <>
          <Button kind="primary" icon="message" onClick={() => setDialog('message')}>
            Message
          </Button>
          <Button icon="send" onClick={() => setDialog('dispatch')}>
            Dispatch
          </Button>
          <ActionButton icon="copy" action={clone}>
            Clone
          </ActionButton>
        </>
      )}
      {state === 'active' && (
        <Button icon="pause" onClick={() => setDialog('deactivate')}>
          Deactivate
        </Button>
      )}
      {isStored && (
        <ActionButton icon="play" action={() => call('act', { id, op: 'activate' })}>
          Activate
        </ActionButton>
      )}
      {(canWork || isStored) && (
        <ActionButton kind="danger" icon="trash" action={dispose}>
          Dispose
        </ActionButton>
      )}
      {absence?.canRetract && (
        <Button kind="primary" icon="retract" onClick={() => setDialog('retract')}>
          Retract
        </Button>
      )}
      {dialog === 'message' && <MessageDialog {...props} kinds={machine?.accepts ?? []} />}
      {dialog === 'dispatch' && <DispatchDialog {...props} hosts={[...new Set(hosts)]} />}
      {dialog === 'retract' && <RetractDialog {...props} from={absence?.host} />}
      {dialog === 'deactivate' && <DeactivateDialog {...props} />}
    </>
  );
}
