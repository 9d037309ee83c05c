import { createHash } from 'node:crypto';
import { ask, MAX_CIRCLE_NAMES, type RequestOf, type ResponseOf } from '../network/wire.ts';
import type { Turn, Wait } from '../resident/mailbox.ts';
import { type Resident, residentAt } from '../resident/resident.ts';

export type Finding = ResponseOf<'STUCK'>;

interface ProbeOptions {
  /** The aglet from which it starts, on the server where it does. */
  origin?: Resident;
  /** What other servers know it by. Without this it stays on this server. */
  shared?: Omit<RequestOf<'STUCK'>, 'wait'>;
  /** The aglets that are known to call each other. */
  suspects?: Set<Resident>;
}

export const LIVE: Finding = { isStuck: false };
const ANSWER_MS = 10_000;

/**
 * One search along the waits that begin at a turn, after Chandy, Misra and Haas. A turn is stuck if all that could
 * wake it is stuck, so the search ends at the first thing that is not, and counts a turn that it meets again as stuck.
 */
export class Probe {
  /** The first call that it found in its origin's queue. */
  closing?: Wait;
  readonly #options: ProbeOptions;
  readonly #met = new Set<Turn>();
  readonly #places = new Map<Wait, Wait['place']>();

  constructor(options: ProbeOptions) {
    this.#options = options;
  }

  /** False once a call that it followed has got on, or has ended. */
  get isCurrent(): boolean {
    return [...this.#places].every(([wait, place]) => wait.place === place);
  }

  async followCall(wait: Wait): Promise<Finding> {
    const { origin, shared } = this.#options;
    const { place } = wait;
    if (!place) return LIVE;
    this.#places.set(wait, place);
    if ('link' in place) {
      if (!shared) return LIVE;
      return ask(place.link, 'STUCK', { ...shared, wait: place.serial }, { timeoutMs: ANSWER_MS }).catch(() => LIVE);
    }

    const { turn } = place;
    const resident = residentAt(wait) as Resident;
    if (turn) return this.followTurn(resident, turn);
    if (resident === origin) {
      this.closing ??= wait;
      return { isStuck: true, circle: [resident.id] };
    }
    // Every aglet on a circle is probed by its own server. All give way to one, so that only one call fails.
    if (shared && rankOf(resident) > shared.rank) return LIVE;
    return this.followTurn(resident, resident.mailbox.holder);
  }

  async followTurn(resident: Resident, from: Turn | undefined): Promise<Finding> {
    const { mailbox, instance } = resident;
    const turn = from && mailbox.isReturning(from) ? mailbox.holder : from;
    if (!turn || !instance) return LIVE;
    if (this.#met.has(turn)) return { isStuck: true };
    this.#met.add(turn);

    const groups = await instance.waitsOf(turn, !resident.traits.hasUnqueuedKinds);
    let circle: string[] | undefined;
    for (const group of groups) {
      const finding = await this.followCall(this.#pickFrom(group, resident));
      if (!finding.isStuck) return LIVE;
      circle ??= finding.circle;
    }
    if (groups.length === 0) return LIVE;
    return { isStuck: true, circle: circle && [resident.id, ...circle].slice(0, MAX_CIRCLE_NAMES) };
  }

  /** Of calls that must all end, any that is stuck is enough. Each probe tries one, since its findings build on it. */
  #pickFrom(group: Wait[], caller: Resident): Wait {
    const { suspects, shared } = this.#options;
    const likely = group.filter((wait) => {
      const resident = residentAt(wait);
      if (suspects) return resident && suspects.has(resident);
      return resident ? resident.instance?.calls.size : wait.place;
    });
    const lot = shared && likely.length > 1 ? hashOf(shared.probe + caller.id).readUInt32BE() : 0;
    return (likely[lot % likely.length] ?? group[0]) as Wait;
  }
}

/** Puts all aglets in one order, without telling other servers their ids. */
export function rankOf({ id }: Resident): string {
  return hashOf(id).toString('hex', 0, 8);
}

function hashOf(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
