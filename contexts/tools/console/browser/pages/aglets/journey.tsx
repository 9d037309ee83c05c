import type { JSX } from 'preact';
import type { LogEntry } from '../../../../../runtime/services/logs/log-trail.ts';
import { useAbout } from '../../live/about.ts';
import { formatNumber } from '../../ui/format.ts';
import { Card } from '../../ui/layout.tsx';
import { Badge, Time } from '../../ui/text.tsx';

const SHOWN = { visits: 30, steps: 4 };

interface Visit {
  hop: number;
  host: string;
  at?: number;
  steps: LogEntry[];
}

export function visitsOf(entries: LogEntry[]): Visit[] {
  const visits = new Map<number, Visit>();
  for (const entry of entries) {
    const { hop, host, at, kind } = entry;
    const visit = visits.get(hop) ?? { hop, host, steps: [] };
    visit.at ??= at;
    if (kind === 'journey' || kind === 'gap') visit.steps.push(entry);
    visits.set(hop, visit);
  }
  return [...visits.values()];
}

/** The hosts that it has been on, in order. */
export function Journey({ visits }: { visits: Visit[] }): JSX.Element {
  const here = useAbout().url;
  const earlier = Math.max(0, visits.length - SHOWN.visits);
  return (
    <Card title="Journey" hint={earlier > 0 && `After ${formatNumber(earlier)} earlier visits.`}>
      {visits.length === 0 ? (
        <p class="muted">Following its trail…</p>
      ) : (
        <ol class="journey">
          {visits.slice(earlier).map(({ hop, host, at, steps }) => (
            <li key={hop}>
              <span class="hop" title={`Hop ${hop}`}>
                {hop}
              </span>
              <div>
                <p class="row">
                  <strong>{host}</strong>
                  {host.startsWith(here) && <Badge>this server</Badge>}
                  {at !== undefined && (
                    <span class="muted small">
                      <Time at={at} />
                    </span>
                  )}
                </p>
                <p class="muted small">
                  {steps.length > SHOWN.steps && '… '}
                  {steps
                    .slice(-SHOWN.steps)
                    .map(({ text }) => text)
                    .join(' · ')}
                </p>
              </div>
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}
