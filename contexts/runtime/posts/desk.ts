import { IllegalArgumentException } from '../../../lib/exceptions.ts';
import type { OutboxRow } from '../../store/tables/outbox-table.ts';
import type { Environment } from '../environment.ts';
import type { Outbox } from './outbox.ts';
import type { Ports } from './ports.ts';

export interface OutboxEntry extends Omit<OutboxRow, 'refusal' | 'attempt' | 'offeredTo' | 'offeredAt'> {
  state: 'waiting' | 'set-aside';
  /** Why it was set aside, or what holds up its route. */
  reason?: string;
}

/** What the operator can do about posts that do not get through. */
export class Desk {
  readonly #environment: Environment;
  readonly #outbox: Outbox;
  readonly #ports: Ports;
  readonly #dispose: (aglet: string) => Promise<void>;

  constructor(environment: Environment, outbox: Outbox, ports: Ports, dispose: (aglet: string) => Promise<void>) {
    this.#environment = environment;
    this.#outbox = outbox;
    this.#ports = ports;
    this.#dispose = dispose;
  }

  list(): OutboxEntry[] {
    return this.#environment.store.outbox.all().map((row) => {
      const { seq, owner, address, port, type, size, postedAt, aglet, refusal } = row;
      const state = refusal === null ? 'waiting' : 'set-aside';
      const reason = refusal ?? this.#outbox.problemOn(row);
      return { seq, owner, address, port, type, size, postedAt, aglet, state, reason };
    });
  }

  /**
   * Offer them again now; those that were set aside go to the end of their routes, in their old order. `isForced` frees
   * a post from the server that its port has left, which may have stored it: it may then arrive twice.
   */
  async retry(seqs: number[], { isForced = false } = {}): Promise<void> {
    const { store } = this.#environment;
    const rows = await store.commit(() => {
      const found = this.#rows(seqs);
      for (const { seq, refusal, offeredTo } of found) {
        if (refusal !== null) store.outbox.requeue(seq);
        else if (isForced && offeredTo !== null) store.outbox.markWithdrawn(seq);
      }
      return found;
    });
    for (const row of rows) this.#outbox.send(row);
  }

  /** An aglet is disposed of. A post that was not set aside may have reached its port all the same. */
  async discard(seqs: number[]): Promise<void> {
    const { store } = this.#environment;
    const rows = this.#rows(seqs);
    await Promise.all(
      rows.map(({ seq, aglet }) => (aglet ? this.#dispose(aglet) : store.commit(() => store.outbox.remove(seq)))),
    );
    for (const row of rows) this.#outbox.send(row);
  }

  /** The same for what waits in a port here. */
  async discardFromPort(port: string, ids: number[]): Promise<void> {
    const { store } = this.#environment;
    const contents = new Map(this.#ports.contents(port).map((entry) => [entry.id, entry]));
    const entries = [...new Set(ids)].map((id) => contents.get(id) ?? missing(id, `\`aglets port show\``));
    await Promise.all(
      entries.map(({ id, aglet }) => (aglet ? this.#dispose(aglet) : store.commit(() => store.ports.remove(id)))),
    );
  }

  #rows(seqs: number[]): OutboxRow[] {
    return [...new Set(seqs)]
      .sort((one, other) => one - other)
      .map((seq) => this.#environment.store.outbox.get(seq) ?? missing(seq, '`aglets outbox`'));
  }
}

function missing(number: number, command: string): never {
  throw new IllegalArgumentException(`There is no entry ${number}, so nothing was changed. ${command} lists them.`);
}
