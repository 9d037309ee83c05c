import PQueue from 'p-queue';
import type { Store } from '../../runtime/store/store.ts';
import type { Notebook } from '../../runtime/store/tables/notes.ts';
import type { SafeguardTopic, SharedNotes } from './shared-notes.ts';

type SafeguardStore = Pick<Store, 'notes' | 'trust' | 'commit'>;

/** By a server's address. */
type Table<Value> = Pick<Notebook<Value>, 'all' | 'set' | 'delete'>;

/** Not a deletion, so that a database that has gone back to a backup lifts no safeguard. */
const LIFTED = false;

/**
 * What a server checks before it speaks to a host: the key that it met there first, and whether the address must be public.
 * The server and `aglets forget` know only the data folder's copy, which this keeps like those of the other members.
 */
export class Safeguards {
  readonly #store: SafeguardStore;
  readonly #notes: SharedNotes;
  readonly #turns = new PQueue({ concurrency: 1 });
  #sharedAtStamp?: number;

  constructor(store: SafeguardStore, notes: SharedNotes) {
    this.#store = store;
    this.#notes = notes;
  }

  /** Whether another member may have changed any since the last `share`. */
  get mayBeBehind(): boolean {
    return this.#sharedAtStamp !== this.#notes.stamp;
  }

  /** Passes on this member's changes, and takes in the others', as far as the notes have been refreshed. */
  share(): Promise<void> {
    const store = this.#store;
    const pins: Table<string> = {
      all: () => store.trust.pins(),
      set: (server, key) => store.commit(() => store.trust.pin(server, key)),
      delete: (server) => store.commit(() => void store.trust.unpin(server)),
    };
    return this.#turns.add(async () => {
      const { stamp } = this.#notes;
      await this.#merge('kept-public', store.notes<true>('kept-public'));
      await this.#merge('pins', pins);
      this.#sharedAtStamp = stamp;
    });
  }

  /** Where both sides have changed since they last agreed, the cluster is right. */
  async #merge<Value>(topic: SafeguardTopic, local: Table<Value>): Promise<void> {
    const shared = this.#notes.notes<Value | typeof LIFTED>(topic);
    const agreed = this.#store.notes<Value | typeof LIFTED>(`agreed ${topic}`);
    const [ours, theirs, last] = [new Map(local.all()), new Map(shared.all()), new Map(agreed.all())];
    for (const server of new Set([...ours.keys(), ...theirs.keys()])) {
      const own: Value | typeof LIFTED = ours.get(server) ?? LIFTED;
      const [common, before] = [theirs.get(server), last.get(server)];
      const value = common === undefined || common === before ? own : common;
      if (value !== common) await shared.set(server, value);
      if (value !== own) await (value === LIFTED ? local.delete(server) : local.set(server, value));
      if (value !== before) await agreed.set(server, value);
    }
  }
}
