import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { ShownAglet } from '../../../../timeline/timeline.ts';
import { call } from '../../live/call.ts';
import { useLive } from '../../live/use-live.ts';
import { ActionButton, Button } from '../../ui/button.tsx';
import { Card, Facts } from '../../ui/layout.tsx';
import { MachineDrawing } from '../aglets/machine.tsx';

interface Props {
  /** At the moment that is shown. Undefined before it is born. */
  shown?: ShownAglet;
  /** At the run's latest moment. */
  now: ShownAglet;
  isOnNetwork: boolean;
  onClose(): void;
}

export function AgletCard({ shown, now, isOnNetwork, onClose }: Props): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  // On a narrow screen it is far below the map.
  useEffect(() => void frame.current?.scrollIntoView({ block: 'nearest' }), [now.name]);

  async function openPage(): Promise<void> {
    const { url } = await call('hostConsole', { host: now.host });
    open(`${url}/aglets/${encodeURIComponent(now.id)}`, '_blank', 'noopener');
  }
  const isThere = now.life !== 'disposed' && isOnNetwork;
  const actions = (
    <>
      {isThere && (
        <ActionButton isSmall action={openPage}>
          Open its fields on {now.host}
        </ActionButton>
      )}
      <Button kind="quiet" isSmall icon="close" label={`Close ${now.name}`} onClick={onClose} />
    </>
  );
  return (
    <div ref={frame} class="run-aglet">
      <Card title={now.name} actions={actions}>
        <div class="stack">
          {shown ? (
            <Facts
              facts={[
                ['Is', `${shown.life === 'disposed' ? 'disposed of' : shown.life}, on ${shown.host}`],
                ['State', shown.state],
                ['Status', shown.status],
                ['Clone of', shown.cloneOf],
                ['Hops', shown.hops],
              ]}
            />
          ) : (
            <p class="muted">It does not exist yet at this step.</p>
          )}
          {now.className && now.state !== undefined && (
            <Machine key={now.className} className={now.className} state={shown?.state} />
          )}
          {!isThere && <p class="muted small">It is gone by now, so its fields can no longer be read.</p>}
        </div>
      </Card>
    </div>
  );
}

function Machine({ className, state }: { className: string; state?: string }): JSX.Element | null {
  const { data: sketch, error } = useLive('sketch', { className }, { everyMs: Number.POSITIVE_INFINITY });
  if (sketch) return <MachineDrawing sketch={sketch} state={state} />;
  return error ? <p class="muted small">Its machine cannot be drawn from its code alone: {error.message}</p> : null;
}
