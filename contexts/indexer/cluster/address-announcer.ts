import PQueue from 'p-queue';
import { DIGEST_PORT } from '../../../lib/digest.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { MAX_ANNOUNCED } from '../../runtime/services/ports/methods.ts';
import { CRAWL } from '../repository/routing.ts';
import type { Membership } from './membership.ts';

const HOSTS_AT_ONCE = 32;
const LONGEST_PAUSE_ROUNDS = 30;

interface Telling {
  /** The members' addresses, as JSON. */
  news: string;
  failures: number;
  /** Infinite while it is being told, and once it has been. */
  roundsToWait: number;
}

/** Keeps hosts told of the members' addresses, so that their digests go to another when one is gone. */
export class AddressAnnouncer {
  readonly #runtime: Runtime;
  readonly #membership: Membership;
  readonly #tellings = new Map<string, Telling>();
  readonly #calls = new PQueue({ concurrency: HOSTS_AT_ONCE });

  constructor(runtime: Runtime, membership: Membership) {
    this.#runtime = runtime;
    this.#membership = membership;
  }

  /** Call it at each round, with the hosts of this member's sites. It contacts those that lack the latest. */
  tell(hosts: string[]): void {
    const { roster, living } = this.#membership;
    const addresses = [...new Set(living.map(({ home }) => home))].sort().slice(0, MAX_ANNOUNCED.addresses);
    const others = new Set(roster.map(({ home }) => home).filter((home) => !addresses.includes(home)));
    const former = [...others].slice(0, MAX_ANNOUNCED.former).sort();
    const news = JSON.stringify([addresses, former]);
    for (const host of new Set(hosts.filter((each) => each !== CRAWL))) {
      const last = this.#tellings.get(host);
      const telling = last?.news === news ? last : { news, failures: 0, roundsToWait: 0 };
      this.#tellings.set(host, telling);
      if (telling.roundsToWait-- > 0) continue;
      telling.roundsToWait = Number.POSITIVE_INFINITY;
      const announce = async (): Promise<void> => {
        if (this.#tellings.get(host) !== telling) return;
        await this.#runtime.portService.announce(host, DIGEST_PORT, { addresses, former });
      };
      // A host that is away raises its own alert.
      this.#calls.add(announce).catch(() => {
        telling.roundsToWait = Math.min(telling.failures++, LONGEST_PAUSE_ROUNDS);
      });
    }
  }

  /** These are told again, in case they have lost it. */
  forget(hosts: string[]): void {
    for (const host of hosts) this.#tellings.delete(host);
  }
}
