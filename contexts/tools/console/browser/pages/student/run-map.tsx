import type { JSX } from 'preact';
import type { Setting } from '../../../../student/recording.ts';
import type { Scene } from '../../../../student/reel.ts';
import type { Beat } from '../../../../student/story.ts';
import { HostMap, type MapAglet, MapLegend, type MapRoute } from '../../map/host-map.tsx';
import { Card } from '../../ui/layout.tsx';
import { exchangeOf } from './words.ts';

interface Props {
  hosts: Setting['hosts'];
  scene: Scene;
  /** Those so far. The last is happening now. */
  beats: Beat[];
  /** How many aglets the whole run has, so that the hosts keep their size through a replay. */
  castSize: number;
  speed: number;
  selected?: string;
  onSelect(name: string): void;
}

const SLOTS = { least: 2, most: 5, amongManyHosts: 2 };
const FEW_HOSTS = 6;
const MOVE_MS = 900;
const TRAIL_HOPS = 12;

export function RunMap({ hosts, scene, beats, castSize, speed, selected, onSelect }: Props): JSX.Element {
  const now = beats.at(-1);
  const { sender, receiver } = (now && exchangeOf(now)) ?? {};
  const aglets = [...scene.values()].map(
    ({ name, host, life, cloneOf, hasFailed, state, status }): MapAglet => ({
      id: name,
      name,
      host,
      life,
      hasFailed,
      isClone: cloneOf !== undefined,
      note: life === 'disposed' ? undefined : (state ?? status),
      isLit: [now?.aglet, sender, receiver].includes(name),
    }),
  );
  const routes = new Map<string, MapRoute>();
  const draw = (kind: MapRoute['kind'], from = '', to = ''): unknown => routes.set(`${from} ${to}`, { kind, from, to });
  for (const hop of beats.filter(({ type }) => type === 'move').slice(-TRAIL_HOPS)) {
    draw(hop === now ? 'hop' : 'trail', hop.from?.split('/')[0], hop.host);
  }
  if (sender && receiver) draw('message', scene.get(sender)?.host, scene.get(receiver)?.host);
  const slots = hosts.length > FEW_HOSTS ? SLOTS.amongManyHosts : Math.min(SLOTS.most, Math.max(SLOTS.least, castSize));

  return (
    <Card title="Map" actions={<MapLegend />}>
      <HostMap
        hosts={hosts.map(({ name, sites }) => ({ name, detail: sites.join(', ') }))}
        aglets={aglets}
        routes={[...routes.values()]}
        slots={slots}
        moveMs={MOVE_MS / speed}
        selected={selected}
        onSelect={onSelect}
      />
      {!selected && <p class="run-hint muted small">Select an aglet for its state and fields.</p>}
    </Card>
  );
}
