import { RoundRobin } from '../../../common/round-robin.ts';
import type { ToWorker } from './worker-protocol.ts';

/** The order in which a worker takes its messages: instances take turns, however much one of them has waiting. */
export class WorkQueue {
  readonly #commands = new RoundRobin<number, ToWorker>();
  /** Concerns more than one instance, so it waits for all that came before it, and all later ones wait for it. */
  #barrier?: ToWorker;

  get takesMore(): boolean {
    return this.#barrier === undefined;
  }

  add(message: ToWorker): void {
    if (message.op === 'deliver') this.#commands.add(message.instance, message);
    else this.#barrier = message;
  }

  take(): ToWorker | undefined {
    if (!this.#commands.isEmpty) return this.#commands.take();
    const barrier = this.#barrier;
    this.#barrier = undefined;
    return barrier;
  }
}
