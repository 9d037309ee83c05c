import { AtpError } from '../../../../atp/error.ts';
import { backOff } from '../../../../lib/back-off.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { SecurityException, ServerNotFoundException } from '../../../../lib/exceptions.ts';
import { RecentMap } from '../../../../lib/recent-map.ts';
import { within } from '../../../common/time/clock.ts';
import { deferred } from '../../../common/time/deferred.ts';
import type { ReachedServer } from '../../core/network/peers.ts';
import type { PostQueue } from '../../store/tables/outbox-table.ts';
import type { Needs } from '../needs.ts';
import { queueKey } from './port-ref.ts';
import { isSilence } from './refusals.ts';
import type { SharedPorts } from './shared-ports.ts';

// In units of `failoverStepMs`.
/** For a greeting on the link in use, and then a handshake. */
const STEPS_TO_GREET = 2.5;
/** Until a server that has failed is given another chance. */
const STEPS_TO_RECOVER = 5;

/** An owner can make up any number of queues. Those that were used longest ago are forgotten. */
const MAX_QUEUES = 1000;

/** How a server last failed. One that is not silent has answered, but not taken the post. */
interface Lapse {
  isSilent: boolean;
  at: number;
}

/** What one queue has seen of its port's servers. */
interface Experience {
  lapses: Map<string, Lapse>;
  /** The one that took the last post. Any other must show that it is there before it is offered one. */
  current?: string;
  /** How many offers in a row have had no answer. */
  abandoned: number;
}

interface Parts extends Needs<'peers' | 'clock' | 'limits'> {
  shared: SharedPorts;
}

/** Chooses among the servers of a shared port, and gives up on one that has gone silent. */
export class Failover {
  readonly #parts: Parts;
  readonly #experience = new RecentMap<string, Experience>(MAX_QUEUES);

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The server for the queue's next post. Nothing, unless its port is shared. Rejects if none answers. */
  async choose(queue: PostQueue): Promise<ReachedServer | undefined> {
    const addresses = this.#parts.shared.addressesFor(queue);
    if (!addresses) return undefined;
    const { lapses } = this.#experienceOf(queue);
    for (const address of lapses.keys()) if (!addresses.includes(address)) lapses.delete(address);
    this.#reconsider(queue, addresses);
    // A map keeps its order, so among those that have failed, each gets its turn.
    const failed = (isSilent: boolean): string[] =>
      [...lapses].flatMap(([address, lapse]) => (lapse.isSilent === isSilent ? address : []));
    const sound = addresses.filter((address) => !lapses.has(address));
    return this.#firstToAnswer(queue, [...sound, ...failed(false), ...failed(true)]).catch((error) => {
      // A former server may be back, and the only one left, while this host has heard of neither.
      if (addresses.includes(queue.address)) throw error;
      return this.#try(queue, queue.address).catch(() => Promise.reject(error));
    });
  }

  /** Settles as the offer does, but rejects as soon as its server is found to be gone. */
  async watch(queue: PostQueue, server: ReachedServer, offer: Promise<unknown>): Promise<void> {
    const { clock, limits } = this.#parts;
    const experience = this.#experienceOf(queue);
    const taken = offer.then(() => true);
    try {
      while (!(await within(clock, limits.failoverStepMs, taken, () => false))) {
        await Promise.race([taken, this.#checkIsThere(queue, server)]);
      }
      experience.lapses.delete(server.address);
      experience.current = server.address;
      experience.abandoned = 0;
    } catch (error) {
      experience.abandoned = isSilence(error) ? experience.abandoned + 1 : 0;
      this.#noteLapse(queue, server.address, isSilence(error));
      throw error;
    }
  }

  /** A large post holds up a greeting on its link. That is then made on a new link, so slow is not taken for dead. */
  async #checkIsThere(queue: PostQueue, { address, store }: ReachedServer): Promise<void> {
    const { clock, limits } = this.#parts;
    const { abandoned } = this.#experienceOf(queue);
    const greeting = this.#reach(queue, address, { greets: true });
    // If it is this server's own uplink that is choked, only more patience will ever get the post through.
    const patienceMs = backOff(abandoned, STEPS_TO_GREET * limits.failoverStepMs);
    const server = await within(clock, patienceMs, greeting, () => undefined);
    if (server?.store !== store) throw new AtpError('timeout', `${address} has stopped answering.`);
  }

  /** Each has a head start on the next, so that several silent ones do not cost a time-out each. */
  async #firstToAnswer(queue: PostQueue, addresses: string[]): Promise<ReachedServer> {
    const { clock, limits } = this.#parts;
    const first = deferred<ReachedServer>();
    const attempts: Promise<ReachedServer>[] = [];
    for (const address of addresses) {
      const attempt = this.#try(queue, address);
      attempts.push(attempt);
      attempt.then(first.resolve, () => {});
      const outcome = Promise.race([first.promise, attempt.catch(() => undefined)]);
      const server = await within(clock, limits.failoverStepMs / 2, outcome, () => undefined);
      if (server) return server;
    }
    return Promise.any(attempts).catch(({ errors }: AggregateError) => {
      throw new ServerNotFoundException(`No server of the port answers. ${messageOf(errors[0])}`);
    });
  }

  /** It counts as silent until it has answered, so that no later post waits for it too. */
  async #try(queue: PostQueue, address: string): Promise<ReachedServer> {
    const { lapses, current } = this.#experienceOf(queue);
    this.#noteLapse(queue, address, true);
    const server = await this.#reach(queue, address, { greets: address !== current });
    if (lapses.get(address)?.isSilent) lapses.delete(address);
    return server;
  }

  /** Silent servers are called on the side, and only those that would be preferred to the one in use. */
  #reconsider(queue: PostQueue, addresses: string[]): void {
    const { clock, limits } = this.#parts;
    const { lapses } = this.#experienceOf(queue);
    for (const address of addresses) {
      const lapse = lapses.get(address);
      if (!lapse) return;
      if (clock.now() - lapse.at < STEPS_TO_RECOVER * limits.failoverStepMs) continue;
      if (lapse.isSilent) this.#try(queue, address).catch(() => {});
      else lapses.delete(address);
    }
  }

  /** The policy is not asked, as it is not for an aglet's home. But nothing goes to a server of another owner. */
  async #reach({ owner }: PostQueue, address: string, { greets }: { greets: boolean }): Promise<ReachedServer> {
    const helloMs = greets ? this.#parts.limits.failoverStepMs : undefined;
    const server = await this.#parts.peers.reach(address, { isRepeatable: true, helloMs });
    if (server.owner !== owner) throw new SecurityException(`${address} is not a server of ${owner}.`);
    return server;
  }

  #noteLapse(queue: PostQueue, address: string, isSilent: boolean): void {
    const experience = this.#experienceOf(queue);
    if (experience.current === address) experience.current = undefined;
    experience.lapses.delete(address);
    experience.lapses.set(address, { isSilent, at: this.#parts.clock.now() });
  }

  #experienceOf(queue: PostQueue): Experience {
    const key = queueKey(queue);
    const experience = this.#experience.get(key) ?? { lapses: new Map(), abandoned: 0 };
    this.#experience.set(key, experience);
    return experience;
  }
}
