import { type Actor, act, type Reel, type Scene } from '../../../../student/reel.ts';
import type { Beat, BeatType } from '../../../../student/story.ts';
import { VERBS } from '../../../../student/verbs.ts';
import { exchangeOf, isTalk } from './words.ts';

export type Lanes = 'hosts' | 'aglets';

/** A row of the diagram: an arrow between two lanes, or a mark on one. */
export interface Row {
  beat: Beat;
  /** The replay's position once the beat is shown. */
  position: number;
  look: 'hop' | 'message' | 'reply' | 'clone' | 'mark' | 'end';
  from: number;
  to: number;
  label: string;
}

/** A part of a lane's lifeline. In an aglet's lane, it is a stay on one host. */
interface Stay extends Pick<Actor, 'host' | 'life'> {
  lane: number;
  firstRow: number;
  lastRow?: number;
}

export interface Sequence {
  lanes: string[];
  rows: Row[];
  stays: Stay[];
}

/** Aglets beyond this many share a lane. */
const MAX_AGLET_LANES = 12;
const UNDRAWN: BeatType[] = ['output', 'status', 'waiting'];

/** The whole reel as a sequence diagram. */
export function sequenceOf(reel: Reel, hosts: string[], by: Lanes): Sequence {
  const cast = [...reel.sceneAt(reel.last).keys()];
  const own = by === 'hosts' ? hosts : cast.slice(0, cast.length > MAX_AGLET_LANES ? MAX_AGLET_LANES - 1 : undefined);
  const lanes = by === 'aglets' && own.length < cast.length ? [...own, `${cast.length - own.length} others`] : own;
  const scene = reel.sceneAt(reel.first);
  const laneOf = (name = ''): number => {
    const lane = own.indexOf(by === 'hosts' ? (scene.get(name)?.host ?? '') : name);
    return lane < 0 && by === 'aglets' && scene.has(name) ? own.length : lane;
  };
  const rows: Row[] = [];
  const stays: Stay[] = [];
  const latest = new Map<number, Stay>();
  const stay = (lane: number, { host, life }: Pick<Actor, 'host' | 'life'>): void => {
    const last = latest.get(lane);
    if (last?.host === host && last.life === life) return;
    const next = { lane, host, life, firstRow: rows.length - 1 };
    if (last) last.lastRow = next.firstRow;
    latest.set(lane, next);
    if (life !== 'disposed') stays.push(next);
  };
  const track = (actor?: Actor): void => {
    if (by === 'aglets' && actor && own.includes(actor.name)) stay(laneOf(actor.name), actor);
  };
  for (const [lane, name] of lanes.entries()) {
    if (by === 'hosts' || lane === own.length) stay(lane, { host: by === 'hosts' ? name : '', life: 'active' });
    else track(scene.get(name));
  }

  for (const [index, beat] of reel.beatsUntil(reel.last).entries()) {
    act(scene, beat);
    if (beat.aglet === undefined || UNDRAWN.includes(beat.type)) continue;
    const here = by === 'hosts' ? hosts.indexOf(beat.host) : laneOf(beat.aglet);
    const { look, from, to, label } = drawingOf(beat, scene);
    const hopOrigin = by === 'hosts' ? hosts.indexOf(from?.split('/')[0] ?? '') : here;
    const origin = look === 'hop' ? hopOrigin : laneOf(from);
    const ends = { from: origin < 0 ? here : origin, to: laneOf(to) < 0 ? here : laneOf(to) };
    const isNamed = by === 'aglets' && here < own.length;
    const words = isNamed ? label : labelWithName(beat, label, ends.from !== ends.to);
    rows.push({ beat, position: reel.first + index + 1, look, ...ends, label: words });
    track(scene.get(beat.aglet));
  }
  return { lanes, rows, stays };
}

/** `from` and `to` name aglets, except that a hop is from a host. */
function drawingOf(beat: Beat, scene: Scene): Pick<Row, 'look' | 'label'> & { from?: string; to?: string } {
  const { type, text, change, from, to, host, kind } = beat;
  const exchange = exchangeOf(beat);
  if (exchange) {
    // The arrow says whom it is from and to.
    const tail = type === 'message' ? ` from ${from}` : ` to ${to}'s "${kind}"`;
    const words = scene.has(from ?? to ?? '') && text.endsWith(tail) ? text.slice(0, -tail.length) : text;
    const label = isTalk(beat) ? words : `${VERBS[type]} ${words}`;
    return { look: type === 'message' ? 'message' : 'reply', from: exchange.sender, to: exchange.receiver, label };
  }
  if (type === 'move') return { look: 'hop', from, label: from ? `${from} → ${to}` : text };
  if (change === 'cloned') return { look: 'clone', from, label: 'cloned' };
  return { look: change === 'disposed of' ? 'end' : 'mark', label: change === 'created' ? `created on ${host}` : text };
}

/** For a lane that is not the aglet's own. */
function labelWithName(beat: Beat, label: string, isArrow: boolean): string {
  const { sender, receiver } = exchangeOf(beat) ?? {};
  if (isTalk(beat)) return `${sender} → ${receiver}: ${label}`;
  if (beat.type === 'move' && isArrow) return `${beat.aglet} moves`;
  if (sender || receiver) return `${beat.aglet} ${label}`;
  return beat.type === 'life' ? `${beat.aglet} ${beat.text}` : `${beat.aglet}: ${label}`;
}
