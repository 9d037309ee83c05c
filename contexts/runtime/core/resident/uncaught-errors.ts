import type { ErrorRecord } from '../../../../lib/error-record.ts';
import { LazyMap } from '../../../../lib/lazy-map.ts';
import { SECOND_MS } from '../../../../lib/time-units.ts';
import type { Cancel, Clock } from '../../../common/time/clock.ts';
import type { Report } from '../../domains/protocol.ts';
import type { Limits } from '../limits.ts';

type Uncaught = Extract<Report, { op: 'uncaught' }>;

const SOURCES: Record<Uncaught['source'], string> = {
  timer: 'A timer',
  callback: 'A callback',
  promise: 'A promise that nothing awaited',
  future: 'A future reply that nothing read',
  journey: 'Its journey',
};

/** How long a rejection waits for a handler in a turn that goes on, and a failed future reply for a reader. */
const TURN_WAIT_MS = 5 * SECOND_MS;
const FUTURE_WAIT_MS = 60 * SECOND_MS;

/** The most text that is kept of the errors that wait. Of further ones only the name and a few words are. */
const MAX_WAITING_LENGTH = 2 ** 20;
const SHORT_LENGTH = 100;

interface Waiting {
  report: Uncaught;
  length: number;
  cancel: Cancel;
}

/**
 * Passes on the errors that one instance's code did not catch.
 *
 * A turn may start several things and await them one by one, and a future reply is meant to be read later. So a
 * rejection waits a while for its handler: here and not in the realm, since the instance may be dropped at any moment.
 */
export class UncaughtErrors {
  readonly #parts: { clock: Clock; limits: Limits };
  readonly #tell: (what: string, error: ErrorRecord) => void;
  readonly #waiting = new LazyMap<number, Waiting>();
  #waitingLength = 0;

  constructor(parts: { clock: Clock; limits: Limits }, tell: (what: string, error: ErrorRecord) => void) {
    this.#parts = parts;
    this.#tell = tell;
  }

  add(report: Uncaught, isRunning: (task: number) => boolean): void {
    const { clock, limits } = this.#parts;
    const { source, rejection, error } = report;
    const isFuture = source === 'future';
    if (!rejection || !(isRunning(rejection.task) || isFuture) || this.#waiting.size >= limits.pendingCount) {
      this.#tell(SOURCES[source], error);
      return;
    }
    this.#release(rejection.id);
    const kept = this.#waitingLength < MAX_WAITING_LENGTH ? error : shortened(error);
    const { length } = JSON.stringify(kept);
    const cancel = clock.after(isFuture ? FUTURE_WAIT_MS : TURN_WAIT_MS, () => this.#release(rejection.id));
    this.#waiting.set(rejection.id, { report: { ...report, error: kept }, length, cancel });
    this.#waitingLength += length;
  }

  /** It has got its handler in time. */
  withdraw(id: number): Uncaught | undefined {
    const waiting = this.#waiting.get(id);
    if (!waiting) return undefined;
    this.#waiting.delete(id);
    this.#waitingLength -= waiting.length;
    waiting.cancel();
    return waiting.report;
  }

  endTurn(task: number): void {
    if (this.#waiting.size === 0) return;
    for (const { report } of [...this.#waiting.values()]) {
      if (report.source !== 'future' && report.rejection?.task === task) this.#release(report.rejection.id);
    }
  }

  releaseAll(): void {
    for (const { report } of [...this.#waiting.values()]) if (report.rejection) this.#release(report.rejection.id);
  }

  #release(id: number): void {
    const report = this.withdraw(id);
    if (report) this.#tell(SOURCES[report.source], report.error);
  }
}

function shortened({ name, message }: ErrorRecord): ErrorRecord {
  // Through JSON, because a slice would keep the whole string alive.
  return JSON.parse(JSON.stringify({ name: name.slice(0, SHORT_LENGTH), message: message.slice(0, SHORT_LENGTH) }));
}
