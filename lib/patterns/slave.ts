import type { Aglet } from '../aglet.ts';
import type { AgletContext } from '../aglet-context.ts';
import type { AgletProxy } from '../aglet-proxy.ts';
import type { AnyClass } from '../class-registry.ts';
import { messageOf } from '../error-record.ts';
import type { Callback } from '../events.ts';
import { Message } from '../message.ts';
import type { Destination } from '../ticket.ts';
import { giveUp, isDestinationsFault, isHome, isTemporary, nextPause } from '../way-home.ts';
import { type Orders, ordersFrom, Servant } from './servant.ts';

interface Tour {
  /** Those still to be reached. */
  stops: string[];
  /** Set while it moves to the first of them, so that a crash neither skips that stop nor does its job elsewhere. */
  arrivalHop?: number;
  isJobDue: boolean;
  failure: string | null;
  hasReported?: boolean;
  /** How often it has paused for its home or its master. */
  tries: number;
}

/**
 * Does a job at each of several hosts, comes home, sends `RESULT` to its master as `result`, and ends. If a job
 * throws, it comes home at once and sends `error`, with the reason. A host that cannot be reached is skipped.
 * If it cannot get home, it reports from where it is. While neither works, it tries for an hour. Then its owner sees
 * a failure, and one that is away stays there with its result, to report when it is retracted or next activated.
 */
export abstract class Slave<Result = unknown, Argument = unknown> extends Servant<Argument> {
  protected RESULT = null as Result;
  private readonly tour: Tour = { stops: [], isJobDue: false, failure: null, tries: 0 };
  #nextTry?: ReturnType<typeof setTimeout>;

  static create(
    codeBase: string | null,
    type: AnyClass | string,
    context: AgletContext,
    master: Aglet | AgletProxy,
    itinerary: Destination[],
    argument: unknown = null,
  ): Promise<AgletProxy> {
    return context.createAglet(codeBase, type, { ...ordersFrom(master, argument), stops: itinerary.map(String) });
  }

  /** Once, at home. */
  protected abstract initializeJob(): Callback;

  /** At each stop. */
  protected abstract doJob(): Callback;

  override async onCreation(orders: Orders<Argument> & { stops: string[] }): Promise<void> {
    this.takeOrders(orders);
    this.tour.stops = orders.stops;
    await this.#attempt(() => this.initializeJob());
  }

  override async run(): Promise<void> {
    const { tour } = this;
    if (tour.arrivalHop === this.getAgletInfo().getHopCount()) {
      tour.stops.shift();
      tour.isJobDue = true;
      tour.tries = 0;
    }
    tour.arrivalHop = undefined;
    if (tour.isJobDue) await this.#attempt(() => this.doJob());
    tour.isJobDue = false;
    await this.#goOn();
  }

  async #goOn(): Promise<void> {
    const { tour } = this;
    clearTimeout(this.#nextTry);
    for (let stop = tour.stops[0]; stop !== undefined; stop = tour.stops[0]) {
      tour.arrivalHop = this.getAgletInfo().getHopCount() + 1;
      const error = await this.dispatch(stop).catch((error) => error);
      tour.arrivalHop = undefined;
      if (isHome(this, stop) && isTemporary(error) && this.#triesAgain(stop, error)) return;
      tour.stops.shift();
      if (isDestinationsFault(error)) console.warn(`Skipping ${stop}: ${messageOf(error)}`);
      else this.#abandon(error);
    }
    await this.#report();
  }

  async #report(): Promise<void> {
    const { tour } = this;
    if (tour.hasReported) return this.dispose();
    const isAway = this.getAgletContext().getHostingURL() !== this.getOrigin();
    const obstacle = isAway ? await this.dispatch(this.getOrigin()).catch((error) => error) : undefined;
    if (obstacle && !isTemporary(obstacle)) this.#abandon(obstacle);
    const report = tour.failure === null ? new Message('result', this.RESULT) : new Message('error', tour.failure);
    const error = await this.tellMaster(report);
    if (error && (this.#triesAgain('its master', error) || isAway)) return;
    tour.hasReported = true;
    if (obstacle) console.warn(`It has reported from here: ${messageOf(obstacle)}`);
    await this.dispose();
  }

  /** By a timer, since a subclass's `handleMessage` would get an alarm. After a restart, `run` goes on. */
  #triesAgain(goal: string, error: unknown): boolean {
    const pause = nextPause(this, goal, error, this.tour.tries++);
    if (pause !== undefined) {
      this.#nextTry = setTimeout(() => this.#goOn(), pause);
      return true;
    }
    this.tour.tries = 0;
    giveUp(this, goal, error);
    return false;
  }

  async #attempt(work: () => Callback): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#abandon(error);
    }
  }

  #abandon(error: unknown): void {
    this.tour.failure ??= `At ${this.getAgletContext().getHostingURL()}: ${messageOf(error)}`;
    this.tour.stops = [];
  }
}
