import type { ComponentChildren, JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../../../lib/error-record.ts';
import { Cell, useCell } from '../live/cell.ts';
import { refreshAll } from '../live/use-live.ts';
import { Button } from './button.tsx';
import { ErrorState } from './states.tsx';
import { toast } from './toast.tsx';

interface DialogProps {
  title: string;
  isWide?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** It is open for as long as it is rendered. */
function Dialog({ title, isWide, onClose, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing gives the focus back to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} class={isWide ? 'wide' : undefined} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  /** The words on its button. */
  submit: string;
  isDangerous?: boolean;
  /** Gets the fields by name. Words that it gives become a toast. If it throws, the form stays, with the error. */
  onSubmit(values: Record<string, string>, progress: (text: string) => void): Promise<unknown>;
  /** For a form that shows its own result. */
  staysOpen?: boolean;
  /** Why it can no longer be submitted. */
  obstacle?: string;
}

export function FormDialog({
  submit,
  isDangerous,
  onSubmit,
  staysOpen,
  obstacle,
  children,
  ...dialog
}: FormDialogProps): JSX.Element {
  const [{ isBusy, progress, error }, setState] = useState<{ isBusy?: boolean; progress?: string; error?: unknown }>(
    {},
  );
  const buttons = useRef<HTMLDivElement>(null);
  // In a tall form, the error would appear out of sight.
  useLayoutEffect(() => void (error && buttons.current?.scrollIntoView({ block: 'nearest' })), [error]);
  useLayoutEffect(() => pointAtField(buttons.current?.closest('form'), error), [error]);
  async function send(form: HTMLFormElement): Promise<void> {
    setState({ isBusy: true });
    try {
      const values = Object.fromEntries(new FormData(form)) as Record<string, string>;
      const words = await onSubmit(values, (text) => setState({ isBusy: true, progress: text }));
      setState({});
      if (!staysOpen) dialog.onClose();
      if (typeof words === 'string') toast(words);
    } catch (thrown) {
      if (form.isConnected) setState({ error: thrown });
      else toast((thrown as Error).message, 'bad');
    }
    refreshAll();
  }
  return (
    <Dialog {...dialog}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isBusy && !obstacle) void send(event.currentTarget);
        }}
      >
        {children}
        {error !== undefined && <ErrorState error={error} />}
        <div ref={buttons} class="dialog-buttons">
          <span role="status">{obstacle ?? progress}</span>
          <Button onClick={dialog.onClose}>{staysOpen || isBusy ? 'Close' : 'Cancel'}</Button>
          <Button
            type="submit"
            kind={isDangerous ? 'danger' : 'primary'}
            aria-busy={isBusy}
            disabled={Boolean(obstacle)}
          >
            {submit}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

/** An error that begins with a field's label marks that field, and brings the focus there. Returns how to unmark it. */
function pointAtField(form: HTMLFormElement | null | undefined, error: unknown): () => void {
  const labels = error ? [...(form?.querySelectorAll('label') ?? [])] : [];
  const field = labels.find(({ textContent }) => messageOf(error).startsWith(`${textContent}: `))?.control;
  field?.closest('details')?.setAttribute('open', '');
  field?.setAttribute('aria-invalid', 'true');
  field?.focus({ preventScroll: true });
  return () => field?.removeAttribute('aria-invalid');
}

interface Question {
  title: string;
  body: ComponentChildren;
  /** The words on the button that goes ahead. */
  action: string;
  isDangerous?: boolean;
}

const asked = new Cell<(Question & { answer(isYes: boolean): void }) | undefined>(undefined);

/** Resolves to whether the user went ahead. The focus begins on Cancel. */
export function confirm(question: Question): Promise<boolean> {
  asked.value?.answer(false);
  return new Promise((resolve) => {
    const answer = (isYes: boolean): void => {
      if (asked.value?.answer === answer) asked.value = undefined;
      resolve(isYes);
    };
    asked.value = { ...question, answer };
  });
}

export function Confirmations(): JSX.Element | null {
  const question = useCell(asked);
  if (!question) return null;
  const { title, body, action, isDangerous, answer } = question;
  return (
    <Dialog title={title} onClose={() => answer(false)}>
      <div class="stack">
        <div class="stack">{typeof body === 'string' ? <p>{body}</p> : body}</div>
        <div class="dialog-buttons">
          <Button onClick={() => answer(false)}>Cancel</Button>
          <Button kind={isDangerous ? 'danger' : 'primary'} onClick={() => answer(true)}>
            {action}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
