import { withIds } from '../../../atp/addresses/key-address.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { Log } from '../../runtime/events.ts';
import type { Notebook } from '../../store/tables/notes.ts';

/** The beginning or the end of a time in which the index of a site cannot be kept up. */
export interface Alert {
  type: 'outage' | 'recovery';
  site: string;
  /** Why the outage began, and when, in milliseconds since 1970. */
  reason: string;
  since: number;
}

export type Outage = Pick<Alert, 'reason' | 'since'>;

/** One alert for each outage and one for its end, however many signs of it there are, and across restarts. */
export class Alerts {
  readonly #stored: Notebook<Outage>;
  /** Beginnings and ends that are on their way into the store. */
  readonly #unstored = new Map<string, Outage | undefined>();
  readonly #listeners = new Set<(alert: Alert) => unknown>();
  readonly #log: Log;

  constructor(stored: Notebook<Outage>, log: Log) {
    this.#stored = stored;
    this.#log = log;
  }

  /** Returns how to stop listening. */
  listen(listener: (alert: Alert) => unknown): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  outageOf(site: string): Outage | undefined {
    return this.#unstored.has(site) ? this.#unstored.get(site) : this.#stored.get(site);
  }

  async raise(site: string, reason: string): Promise<void> {
    if (this.outageOf(site)) return;
    const outage = { reason: withIds(reason), since: Date.now() };
    await this.#store(site, outage);
    await this.#tell({ type: 'outage', site, ...outage }, `Alert: ${site} is not being kept up to date: ${reason}`);
  }

  async end(site: string): Promise<void> {
    const outage = await this.forget(site);
    if (outage)
      await this.#tell({ type: 'recovery', site, ...outage }, `Alert over: ${site} is being kept up to date again.`);
  }

  /** Ends an outage without a word. */
  async forget(site: string): Promise<Outage | undefined> {
    const outage = this.outageOf(site);
    if (outage) await this.#store(site, undefined);
    return outage;
  }

  async #store(site: string, outage: Outage | undefined): Promise<void> {
    this.#unstored.set(site, outage);
    try {
      await (outage ? this.#stored.set(site, outage) : this.#stored.delete(site));
    } finally {
      if (this.#unstored.get(site) === outage) this.#unstored.delete(site);
    }
  }

  async #tell(alert: Alert, words: string): Promise<void> {
    this.#log(words, alert.type === 'outage' ? 'warn' : 'info');
    const results = await Promise.allSettled([...this.#listeners].map(async (listener) => listener(alert)));
    for (const result of results)
      if (result.status === 'rejected')
        this.#log(`An alert could not be passed on: ${messageOf(result.reason)}`, 'warn');
  }
}
