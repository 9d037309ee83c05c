import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Outline } from '../../../calls/aglets/outline.ts';
import { call } from '../../live/call.ts';
import { FormDialog } from '../../ui/dialog.tsx';
import { TextField } from '../../ui/fields.tsx';
import { OutlineView } from './outline-view.tsx';

interface Props {
  id: string;
  obstacle?: string;
  onClose(): void;
}

const ADDRESS_HINT = 'An atp(s):// or http(s):// address, or the id of a server that dials in.';
const ADDRESS_EXAMPLE = 'atp://example.org:4434';

export function DispatchDialog({ id, hosts, ...dialog }: Props & { hosts: string[] }): JSX.Element {
  const dispatch = async ({ to = '' }): Promise<string> =>
    `It has moved to ${(await call('dispatch', { id, to })).address}`;
  return (
    <FormDialog title="Dispatch the aglet" submit="Dispatch" onSubmit={dispatch} {...dialog}>
      <TextField
        label="To"
        name="to"
        required
        inputMode="url"
        placeholder={ADDRESS_EXAMPLE}
        suggestions={hosts}
        hint={`${ADDRESS_HINT} That server must trust the aglet's owner.`}
      />
    </FormDialog>
  );
}

export function RetractDialog({
  id,
  from,
  ...dialog
}: Partial<Props> & Pick<Props, 'onClose'> & { from?: string }): JSX.Element {
  const retract = async (values: Record<string, string>): Promise<string> =>
    `${(await call('retract', { id: id ?? values.id ?? '', from: values.from ?? '' })).id} is here.`;
  return (
    <FormDialog title="Retract an aglet" submit="Retract" onSubmit={retract} {...dialog}>
      {!id && <TextField label="Its ID" name="id" required hint="16 hex digits." />}
      <TextField
        label="From"
        name="from"
        required
        inputMode="url"
        defaultValue={from}
        placeholder={ADDRESS_EXAMPLE}
        hint={ADDRESS_HINT}
      />
    </FormDialog>
  );
}

export function DeactivateDialog({ id, ...dialog }: Props): JSX.Element {
  const deactivate = ({ duration = '' }): Promise<void> => call('deactivate', { id, duration });
  return (
    <FormDialog title="Deactivate the aglet" submit="Deactivate" onSubmit={deactivate} {...dialog}>
      <p>It is stored on disk with its fields, and stops running.</p>
      <TextField
        label="For how long"
        name="duration"
        hint="Such as 30s, 5m or 2h. Left empty, until it is activated."
      />
    </FormDialog>
  );
}

export function MessageDialog({ id, kinds, ...dialog }: Props & { kinds: string[] }): JSX.Element {
  const [answer, setAnswer] = useState<{ reply?: Outline }>();
  async function send({ kind = '', arg = '' }): Promise<void> {
    setAnswer(undefined);
    setAnswer(await call('send', { id, kind: kind.trim(), arg }));
  }
  return (
    <FormDialog title="Send a message" submit="Send" staysOpen onSubmit={send} {...dialog}>
      <TextField
        label="Kind"
        name="kind"
        required
        suggestions={kinds}
        hint={kinds.length > 0 && `Now it accepts ${kinds.join(', ')}.`}
      />
      <TextField label="Argument" name="arg" rows={3} hint='Optional JSON, such as {"name": "Ada"} or "hello".' />
      <div role="status" class="reply">
        {answer && <h3>{answer.reply ? 'Its reply' : 'It took the message, and gave no reply.'}</h3>}
        {answer?.reply && <OutlineView outline={answer.reply} />}
      </div>
    </FormDialog>
  );
}
