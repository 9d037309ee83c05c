import './controls.css';
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../../../lib/error-record.ts';
import { refreshAll } from '../live/use-live.ts';
import { Icon, type IconName } from './icon.tsx';
import { toast } from './toast.tsx';

interface ButtonProps {
  kind?: 'plain' | 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** Its name, where it has only an icon or its words need more, as in a table's row. */
  label?: string;
  isSmall?: boolean;
  disabled?: boolean;
  type?: 'button' | 'submit';
  'aria-expanded'?: boolean;
  'aria-pressed'?: boolean;
  'aria-busy'?: boolean;
  /** Each of several quick presses counts, as when stepping through a replay. */
  'data-repeats'?: boolean;
  onClick?(): unknown;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps): JSX.Element {
  const { kind = 'plain', icon, label, isSmall, disabled, children, ...rest } = props;
  // With the `disabled` attribute it would drop the focus, as when Next reaches the last page.
  const inert = disabled && { 'aria-disabled': true, type: 'button' as const, onClick: undefined };
  return (
    <button
      type="button"
      class={`button ${kind}${isSmall ? ' small' : ''}`}
      aria-label={label}
      title={label}
      {...rest}
      {...inert}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A button that does something on the server. Words that `action` gives, or its error, become a toast. */
export function ActionButton({ action, ...props }: ButtonProps & { action(): Promise<unknown> }): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  async function act(): Promise<void> {
    // It is not disabled meanwhile, since it would lose the focus.
    if (isBusy) return;
    setBusy(true);
    try {
      const words = await action();
      if (typeof words === 'string') toast(words);
    } catch (error) {
      toast(messageOf(error), 'bad');
    }
    setBusy(false);
    refreshAll();
  }
  return <Button {...props} aria-busy={isBusy} onClick={act} />;
}
