import './aglets.css';
import type { JSX } from 'preact';
import type { Inspection } from '../../../calls/aglets/inspector.ts';
import { linkTo } from '../../live/location.ts';
import { Badge } from '../../ui/text.tsx';
import type { Tone } from '../../ui/theme.ts';

const TONES: Record<Inspection['state'], Tone> = {
  active: 'good',
  inactive: 'neutral',
  leaving: 'warn',
  posted: 'info',
  away: 'info',
  unreachable: 'warn',
  untraced: 'warn',
  quarantined: 'bad',
  disposed: 'neutral',
};

export function StateBadge({ state }: Pick<Inspection, 'state'>): JSX.Element {
  return <Badge tone={TONES[state]}>{state}</Badge>;
}

export function AgletLink({ id, className }: { id: string; className?: string }): JSX.Element {
  return (
    <a class="aglet-link" href={linkTo(['aglets', id])}>
      {className && <span>{className} </span>}
      <code>{id}</code>
    </a>
  );
}
