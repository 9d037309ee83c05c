import type { ComponentChildren, JSX } from 'preact';
import { formatDuration } from '../../../../../lib/largest-unit.ts';
import { useAbout } from '../live/about.ts';
import { Cell, useCell } from '../live/cell.ts';
import { ActionButton } from './button.tsx';
import { formatNumber } from './format.ts';
import type { Tone } from './theme.ts';

const JUST_NOW_MS = 2000;
const KEY_SHOWN = 8;

const seconds = new Cell(0);
setInterval(() => document.hidden || seconds.value++, 1000);

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** How many things wait. Nothing is drawn for none. */
export function Count({ value, tone = 'warn' }: { value?: number; tone?: Tone }): JSX.Element | null {
  if (!value) return null;
  return (
    <span class="badge count" data-tone={tone}>
      {formatNumber(value)}
    </span>
  );
}

/** As "3 min ago" or "in 2 h", and kept so. */
export function Time({ at }: { at: number | string }): JSX.Element {
  useCell(seconds);
  const date = new Date(at);
  const ago = Date.now() - date.getTime();
  const span = formatDuration(Math.abs(ago), Math.floor);
  return (
    <time class="nowrap" dateTime={date.toJSON()} title={date.toLocaleString()}>
      {Math.abs(ago) < JUST_NOW_MS ? 'just now' : ago > 0 ? `${span} ago` : `in ${span}`}
    </time>
  );
}

/** An owner's key, shortened. This server's own is "you". */
export function Owner({ id, canCopy }: { id: string; canCopy?: boolean }): JSX.Element {
  const isOwn = useAbout().id === id;
  return (
    <span class="key" title={id}>
      {isOwn ? 'you' : <code>{id.slice(0, KEY_SHOWN)}…</code>}
      {canCopy && <CopyButton text={id} what="the key" />}
    </span>
  );
}

export function CopyButton({ text, what }: { text: string; what: string }): JSX.Element {
  const copy = (): Promise<string> => navigator.clipboard.writeText(text).then(() => `Copied ${what}.`);
  return <ActionButton kind="quiet" isSmall icon="copy" label={`Copy ${what}`} action={copy} />;
}

/** A link to a page of the web. An address of any other kind stays text. */
export function WebLink({ url, children = url }: { url: string; children?: ComponentChildren }): JSX.Element {
  if (!/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a href={url} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}
