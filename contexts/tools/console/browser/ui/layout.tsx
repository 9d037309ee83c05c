import './layout.css';
import type { ComponentChildren, JSX } from 'preact';
import { Icon } from './icon.tsx';
import type { Tone } from './theme.ts';

interface PageHeaderProps {
  title: ComponentChildren;
  back?: { href: string; title: string };
  actions?: ComponentChildren;
  /** A line under the title. */
  children?: ComponentChildren;
}

export function PageHeader({ title, back, actions, children }: PageHeaderProps): JSX.Element {
  return (
    <div class="page-header">
      <div>
        {back && (
          <a class="back" href={back.href}>
            <Icon name="back" />
            {back.title}
          </a>
        )}
        <h1>{title}</h1>
        {children && <div class="muted">{children}</div>}
      </div>
      {actions && <div class="row">{actions}</div>}
    </div>
  );
}

interface CardProps {
  title?: string;
  hint?: ComponentChildren;
  actions?: ComponentChildren;
  /** Without padding, for a table. */
  isFlush?: boolean;
  children: ComponentChildren;
}

export function Card({ title, hint, actions, isFlush, children }: CardProps): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      {title && (
        <div class="card-header">
          <div>
            <h2>{title}</h2>
            {hint && <p class="muted small">{hint}</p>}
          </div>
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      <div class={isFlush ? undefined : 'card-body'}>{children}</div>
    </section>
  );
}

/** A row of `Stat`s. */
export function Stats({ children }: { children: ComponentChildren }): JSX.Element {
  return <dl class="stats">{children}</dl>;
}

export function Stat({
  label,
  tone,
  children,
}: {
  label: string;
  tone?: Tone;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="card" data-tone={tone}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** Names and values. Those without a value are left out. */
export function Facts({ facts }: { facts: [name: string, value: ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Notice({ tone = 'info', children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <div class="notice" data-tone={tone}>
      <Icon name={tone === 'good' ? 'check' : 'alert'} />
      <div>{children}</div>
    </div>
  );
}

/** A bar, with `words` under it for the figures. */
export function Meter({
  label,
  value,
  max,
  words,
  tone = 'info',
}: {
  label: string;
  value: number;
  max: number;
  words: string;
  tone?: Tone;
}): JSX.Element {
  return (
    <div class="meter" data-tone={tone}>
      <progress aria-label={label} aria-valuetext={words} value={Math.min(value, max)} max={max || 1} />
      <span aria-hidden="true">{words}</span>
    </div>
  );
}
