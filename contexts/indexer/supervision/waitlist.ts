import { messageOf } from '../../../lib/error-record.ts';
import type { Log } from '../../runtime/core/events.ts';
import type { Notebook } from '../../runtime/store/tables/notes.ts';
import type { BackgroundTasks } from '../background-tasks.ts';
import type { DetectorSender } from '../detectors/detector-sender.ts';
import type { Detectors } from '../detectors/detectors.ts';
import { notConnected } from '../reports/reports.ts';
import type { Orders, Watch } from '../repository/repository.ts';

interface WaitlistParts {
  sender: DetectorSender;
  detectors: Detectors;
  tasks: BackgroundTasks;
  log: Log;
}

/**
 * Watches whose host can only dial in, and was not connected when they were made; at most one for each site.
 * Their detectors are made when it is, so that each takes along the pages that the index has by then.
 * Calls for one site must not overlap.
 */
export class Waitlist {
  readonly #parts: WaitlistParts;
  readonly #orders: Notebook<Orders>;
  /** Why a site's detector could not be placed, though its host was connected. */
  readonly #failures = new Map<string, string>();

  constructor(parts: WaitlistParts, orders: Notebook<Orders>) {
    this.#parts = parts;
    this.#orders = orders;
  }

  all(): Orders[] {
    return this.#orders.all().map(([, orders]) => orders);
  }

  get(site: string): Orders | undefined {
    return this.#orders.get(site);
  }

  /** Why these orders are not in force yet. */
  reasonFor({ site, host }: Orders): string {
    if (!this.#parts.detectors.isConnected(host)) return notConnected(host, this.#parts.detectors.home);
    return this.#failures.get(site) ?? 'Its host has connected, and is collecting the detector.';
  }

  /** Sends a detector, or else, if its host is not connected, resolves to nothing and keeps the orders. */
  async sendOrKeep(orders: Orders): Promise<Watch | undefined> {
    const { site, host } = orders;
    const earlier = this.get(site);
    // First, or after a crash the earlier orders would come to replace these.
    if (earlier) await this.#orders.delete(site);
    try {
      const watch = await this.#parts.sender.send(orders);
      this.#failures.delete(site);
      return watch;
    } catch (error) {
      if (!this.#parts.detectors.isConnected(host)) return void (await this.#keep(orders));
      if (earlier) await this.#orders.set(site, earlier);
      throw error;
    }
  }

  /** Puts the site's waiting orders in force, if it has any. Resolves to whether another try could help. */
  async tryAgain(site: string): Promise<boolean> {
    const { detectors, tasks, log } = this.#parts;
    const orders = this.get(site);
    if (!orders) return false;
    try {
      await this.#parts.sender.send(orders);
      await this.remove(site);
      return false;
    } catch (error) {
      tasks.closing.throwIfAborted();
      if (!detectors.isConnected(orders.host)) return false;
      const failure = messageOf(error);
      if (failure !== this.#failures.get(site)) log(`The watch of ${site} goes on waiting. ${failure}`, 'warn');
      this.#failures.set(site, failure);
      return true;
    }
  }

  async remove(site: string): Promise<void> {
    this.#failures.delete(site);
    if (this.get(site)) await this.#orders.delete(site);
  }

  #keep(orders: Orders): Promise<void> {
    this.#failures.delete(orders.site);
    return this.#orders.set(orders.site, orders);
  }
}
