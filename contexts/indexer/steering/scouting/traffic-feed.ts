import PQueue from 'p-queue';
import { ROUTE_SERIES_LENGTH, type RouteSample, type Traffic } from '../../../../lib/services/routes.ts';
import type { BackgroundTasks } from '../../background-tasks.ts';

const BATCH_MS = 500;
const TELLING = 'tell the foragers of their traffic';

/** Brings the crawl's samples to the foragers one batch at a time, so that they gather here, bounded, not in a mailbox. */
export class TrafficFeed {
  readonly #tasks: BackgroundTasks;
  readonly #deliver: (traffic: Traffic) => Promise<unknown>;
  readonly #gathered = new Map<string, RouteSample[]>();
  readonly #turns = new PQueue({ concurrency: 1 });

  constructor(tasks: BackgroundTasks, deliver: (traffic: Traffic) => Promise<unknown>) {
    this.#tasks = tasks;
    this.#deliver = deliver;
  }

  add(origin: string, sample: RouteSample, isUrgent: boolean): void {
    this.#gathered.set(origin, [...(this.#gathered.get(origin) ?? []), sample].slice(-ROUTE_SERIES_LENGTH));
    if (isUrgent || !this.#tasks.has(TELLING)) this.#tasks.after(TELLING, isUrgent ? 0 : BATCH_MS, () => this.#tell());
  }

  #tell(): Promise<unknown> {
    return this.#turns.add(async () => {
      const traffic = [...this.#gathered];
      this.#gathered.clear();
      if (traffic.length > 0) await this.#deliver(traffic);
    });
  }
}
