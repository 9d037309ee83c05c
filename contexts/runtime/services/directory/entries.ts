import { createHash } from 'node:crypto';
import type { EntryRecord } from '../../../../lib/services/directory.ts';
import { copyOfRef } from '../../../../lib/whereabouts.ts';
import { Waiters } from '../../../common/time/waiters.ts';
import { readSnapshot } from '../../core/resident/snapshot.ts';
import type { Needs } from '../needs.ts';

/** The version of a service that nobody offers. */
export const NO_ENTRIES = '';
/** A turn that is undone can change an entry unannounced, so a version is not believed for long. */
const VERSION_LASTS_MS = 100;

type Parts = Needs<'store' | 'clock' | 'events' | 'hooks' | 'residents'>;

/**
 * The services that this server's aglets offer. They are among each aglet's traits, and so are stored, undone and moved
 * with it. This only remembers which aglets have any, and what the sleeping ones have.
 */
export class Entries {
  readonly #parts: Parts;
  readonly #waiters: Waiters;
  readonly #offers = new Map<string, Map<string, string>>();
  /** By service. All who watch one ask for its version at once, and it takes every entry to make. */
  readonly #versions = new Map<string, { context: string; version: string; at: number }>();
  #hasReadStore = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#waiters = new Waiters(parts.clock);
    parts.hooks.on('upgradeCommitted', ({ id }) => this.noteChange(id));
    parts.events.listen(({ type, aglet }) => {
      if (aglet && type !== 'showMessage' && type !== 'agletStateChanged') this.noteChange(aglet.id);
    });
  }

  /** That aglet's services may have changed, or it has come or gone. */
  noteChange(id: string): void {
    const { residents } = this.#parts;
    const before = this.#offers.get(id);
    const services = residents.peek(id)?.traits.services;
    if (!before && !services?.size) return;
    const now = services ? new Map(services) : (before as Map<string, string>);
    if (residents.find(id)) this.#offers.set(id, now);
    else this.#offers.delete(id);
    for (const service of new Set([...(before?.keys() ?? []), ...now.keys()])) {
      this.#versions.delete(service);
      this.#waiters.wake(service);
    }
  }

  list(context: string, service: string): EntryRecord[] {
    const { residents } = this.#parts;
    this.#readStore();
    return [...this.#offers].flatMap(([id, stored]) => {
      const resident = residents.peek(id);
      const description = (resident?.traits.services ?? stored).get(service);
      const listing = description === undefined ? undefined : residents.find(id);
      const state = resident?.activity ?? listing?.state;
      if (listing?.context !== context || state === 'quarantined' || state === 'posted') return [];
      return { aglet: copyOfRef(listing), owner: listing.owner, description: description as string };
    });
  }

  /** Resolves with the entries' version: at once if that is not the `known` one, or else after news or a while. */
  async versionAfter(context: string, service: string, known: string): Promise<string> {
    if (this.#version(context, service) === known) await this.#waiters.wait(service);
    return this.#version(context, service);
  }

  #version(context: string, service: string): string {
    const { clock } = this.#parts;
    const last = this.#versions.get(service);
    if (last?.context === context && Math.abs(clock.now() - last.at) < VERSION_LASTS_MS) return last.version;
    const entries = this.list(context, service).map((entry) => JSON.stringify(entry));
    if (entries.length === 0) return NO_ENTRIES;
    const version = createHash('sha256').update(entries.sort().join()).digest('base64url');
    this.#versions.set(service, { context, version, at: clock.now() });
    return version;
  }

  /** For those that were asleep when the server started. It reads every snapshot, so it waits for the first search. */
  #readStore(): void {
    if (this.#hasReadStore) return;
    const { aglets } = this.#parts.store;
    for (const id of aglets.offeringServices()) {
      try {
        if (!this.#offers.has(id))
          this.#offers.set(id, new Map(readSnapshot(aglets.checkpointOf(id).snapshot).services));
      } catch {
        // It cannot run either, and says why when it is activated.
      }
    }
    this.#hasReadStore = true;
  }
}
