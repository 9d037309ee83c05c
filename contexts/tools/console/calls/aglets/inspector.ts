import { Passport } from '../../../../../atp/identity/passport.ts';
import { messageOf } from '../../../../../lib/error-record.ts';
import type { AgletState } from '../../../../../lib/host-link.ts';
import type { Sketch } from '../../../../../lib/machine/sketch.ts';
import { RecentMap } from '../../../../../lib/recent-map.ts';
import { deserialize } from '../../../../../lib/serialization.ts';
import { systemClock, within } from '../../../../common/time/clock.ts';
import { readBundle } from '../../../../runtime/bundler/bundle.ts';
import type { Instance } from '../../../../runtime/core/resident/instance.ts';
import { readSnapshot } from '../../../../runtime/core/resident/snapshot.ts';
import type { ServerParts } from '../../../../server/assembly.ts';
import { sketchBundle, sketchSchema } from '../../../drawing/sketch-bundle.ts';
import type { Absence, Absentees } from './absentees.ts';
import { type Outline, outlineOf } from './outline.ts';

export interface Inspection {
  id: string;
  className: string;
  owner: string;
  home: string;
  context: string;
  hop: number;
  createdAt?: number;
  state: AgletState | Absence['state'];
  /** The hash of its code. */
  bundle: string;
  text: string;
  /** Why its owner's policy holds it back. */
  waiting?: string;
  /** Where it is going. */
  destination?: string;
  /** Only once it has left. */
  absence?: Absence;
  /** Only while it is here. `isStored`: they are from its last checkpoint, and `problem` may say why. */
  fields?: { outline?: Outline; isStored: boolean; problem?: string };
  machine?: { sketch?: Sketch; state?: string; accepts: string[] };
}

const ANSWER_MS = 1000;
const NEWS_MS = 1000;
const MAX_STATE_LENGTH = 2 ** 21;
const MAX_SKETCHES = 100;
/** Where a `MachineAglet` keeps its place. */
const POSITION_FIELD = 'machinePosition';

/** Looks inside an aglet without waking it, and without taking a turn from it. */
export class Inspector {
  readonly #parts: ServerParts;
  readonly #absentees: Absentees;
  /** By bundle and class, for machines that are not running. */
  readonly #sketches = new RecentMap<string, Promise<Sketch | undefined>>(MAX_SKETCHES);
  /** An instance that is slow to answer is not asked again meanwhile, and none is asked twice for its sketch. */
  readonly #questions = {
    capture: new WeakMap<Instance, Promise<unknown>>(),
    sketch: new WeakMap<Instance, Promise<unknown>>(),
  };

  constructor(parts: ServerParts, absentees: Absentees) {
    this.#parts = parts;
    this.#absentees = absentees;
  }

  async inspect(id: string): Promise<Inspection> {
    const { runtime, store } = this.#parts;
    await this.#absentees.renew([id], NEWS_MS);
    const row = store.aglets.get(id);
    if (!row) throw new Error(`This server has no record of the aglet ${id}.`);
    const { className, owner, home, context, hop, status } = row;
    const { createdAt, bundle } = Passport.verify(row.passport);
    const destination = status === 'leaving' && row.destination ? row.destination : undefined;
    const facts = { id, className, owner, home, context, hop, createdAt, bundle, destination };
    const listing = runtime.residents.find(id);
    if (!listing) {
      if (status !== 'gone') return { ...facts, state: 'disposed', text: '' };
      const ending = store.aglets.endingOf(id);
      const absence: Absence = ending
        ? { state: 'disposed', host: ending.host, canRetract: false }
        : this.#absentees.of(row);
      return { ...facts, state: absence.state, text: '', absence };
    }

    const resident = runtime.residents.peek(id);
    const instance = resident?.instance?.isPaused ? undefined : resident?.instance;
    const { fields, storedState } = await this.#fieldsOf(id, instance);
    const state = (instance && resident?.machine?.state) ?? storedState;
    const accepts = (instance && resident?.machine?.accepts) ?? [];
    const machine =
      state === undefined ? undefined : { state, accepts, sketch: await this.#sketchOf(bundle, className, instance) };
    return { ...facts, state: listing.state, text: listing.text, waiting: resident?.waiting, fields, machine };
  }

  async #fieldsOf(id: string, instance?: Instance): Promise<Pick<Inspection, 'fields'> & { storedState?: string }> {
    const { aglets } = this.#parts.store;
    let problem: string | undefined;
    try {
      if (aglets.stateSizeOf(id) > MAX_STATE_LENGTH) throw tooLarge();
      const live = await this.#ask(instance, 'capture').catch((error) => {
        problem = messageOf(error);
      });
      const isStored = typeof live !== 'string';
      const text = isStored ? readSnapshot(aglets.checkpointOf(id).snapshot).state : live;
      if (text === undefined) return { fields: { isStored, problem } };
      if (text.length > MAX_STATE_LENGTH) throw tooLarge();
      const [self] = deserialize<[Record<string, { state?: unknown } | undefined>]>(text);
      const state = self[POSITION_FIELD]?.state;
      // The drawing shows it.
      if (typeof state === 'string') delete self[POSITION_FIELD];
      return {
        fields: { outline: outlineOf(self), isStored, problem },
        storedState: typeof state === 'string' ? state : undefined,
      };
    } catch (error) {
      return { fields: { isStored: true, problem: messageOf(error) } };
    }
  }

  async #sketchOf(bundle: string, className: string, instance?: Instance): Promise<Sketch | undefined> {
    const key = `${bundle} ${className}`;
    const live = sketchSchema.safeParse(await this.#ask(instance, 'sketch').catch(() => {})).data;
    const sketch = live ? Promise.resolve(live) : (this.#sketches.get(key) ?? this.#sketchFromCode(bundle, className));
    this.#sketches.set(key, sketch);
    return sketch;
  }

  async #sketchFromCode(hash: string, className: string): Promise<Sketch | undefined> {
    try {
      return (await sketchBundle(readBundle(this.#parts.store.bundles.text(hash) ?? ''), className)) ?? undefined;
    } catch {
      // Its constructor may need a host. The page then shows the rest.
      return undefined;
    }
  }

  async #ask(instance: Instance | undefined, op: 'capture' | 'sketch'): Promise<unknown> {
    if (!instance) return undefined;
    const questions = this.#questions[op];
    const answer =
      questions.get(instance) ?? instance.perform({ op }).finally(() => op === 'capture' && questions.delete(instance));
    questions.set(instance, answer);
    return within(systemClock, ANSWER_MS, answer, () => undefined);
  }
}

function tooLarge(): Error {
  return new Error(`Its state is more than ${MAX_STATE_LENGTH / 2 ** 20} MiB, which is too much to show.`);
}
