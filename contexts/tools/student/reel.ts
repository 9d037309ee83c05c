import type { Beat, LifeChange } from './story.ts';

// The console's page imports this too, so it uses nothing of Node.

/** An aglet at one moment of a run. */
export interface Actor {
  id: string;
  name: string;
  className?: string;
  /** The name of a host, or the address that it left the network for. */
  host: string;
  life: 'active' | 'asleep' | 'disposed';
  /** The name of its original. */
  cloneOf?: string;
  /** Of its machine. */
  state?: string;
  status?: string;
  hops: number;
  hasFailed?: boolean;
}

/** By name, the oldest first. */
export type Scene = Map<string, Actor>;

/** A reel as JSON can hold it. */
export interface ReelRecord {
  opening: Actor[];
  first: number;
  beats: Beat[];
}

export const KEPT_BEATS = { most: 5000, least: 4000 };

const LIVES: Partial<Record<LifeChange, Actor['life']>> = {
  'disposed of': 'disposed',
  deactivated: 'asleep',
  suspended: 'asleep',
  activated: 'active',
  resumed: 'active',
};

/** The latest beats of a run, and how things stood before them. A position is a count of beats from the run's start. */
export class Reel {
  #opening: Actor[];
  #first: number;
  readonly #beats: Beat[];

  constructor({ opening, first, beats }: ReelRecord = { opening: [], first: 0, beats: [] }) {
    this.#opening = opening;
    this.#first = first;
    this.#beats = beats;
  }

  /** The earliest position that is still kept. */
  get first(): number {
    return this.#first;
  }

  get last(): number {
    return this.#first + this.#beats.length;
  }

  add(beat: Beat): void {
    if (this.#beats.push(beat) <= KEPT_BEATS.most) return;
    const first = this.last - KEPT_BEATS.least;
    this.#opening = [...this.sceneAt(first).values()].filter(({ life }) => life !== 'disposed');
    this.#beats.splice(0, first - this.#first);
    this.#first = first;
  }

  /** The beat that comes next at that position. */
  beatAfter(position: number): Beat | undefined {
    return this.#beats[position - this.#first];
  }

  beatsUntil(position: number): Beat[] {
    return this.#beats.slice(0, Math.max(0, position - this.#first));
  }

  sceneAt(position: number): Scene {
    const scene: Scene = new Map(this.#opening.map((actor) => [actor.name, { ...actor }]));
    for (const beat of this.beatsUntil(position)) act(scene, beat);
    return scene;
  }

  toRecord(): ReelRecord {
    return { opening: this.#opening, first: this.#first, beats: [...this.#beats] };
  }
}

/** Change the scene as the beat says. An aglet may be heard of before it is told to have been created. */
export function act(scene: Scene, { type, aglet: name, id, host, text, change, className, from, to }: Beat): void {
  if (name === undefined || id === undefined) return;
  const actor = scene.get(name) ?? { id, name, host, life: 'active', hops: 0 };
  scene.set(name, actor);
  actor.className ??= className;
  if (change) actor.life = LIVES[change] ?? actor.life;
  if (change === 'cloned') Object.assign(actor, { cloneOf: from, state: actor.state ?? scene.get(from ?? '')?.state });
  if (type === 'state') Object.assign(actor, { state: to, status: undefined });
  if (type === 'status') actor.status = text;
  if (type === 'failure') actor.hasFailed = true;
  // A move without an origin leaves the network.
  if (type === 'move') Object.assign(actor, { host: from ? host : to, life: 'active', hops: actor.hops + 1 });
}
