import { HOUR_MS } from '../../../lib/time-units.ts';
import { batchesOf } from '../../common/batches.ts';
import type { Database } from '../../common/sqlite/database.ts';
import type { Cancel, Clock } from '../../common/time/clock.ts';
import type { PageReport } from '../reader/jobs.ts';
import type { Catalogue } from './catalogue.ts';

interface ExpiryParts {
  database: Database;
  site: number;
  catalogue: Catalogue;
  clock: Clock;
  /** Runs `work` while nothing else works on the site. */
  inTurn(work: () => Promise<void>): Promise<void>;
  /** Pages have been listed again. */
  tell(): void;
}

/** Timers cannot wait for months, and do not notice when the clock is set. */
const LONGEST_WAIT_MS = HOUR_MS;
const RETRY_MS = 1000;
const EXPIRING = `FROM verdicts INDEXED BY expiring_verdicts CROSS JOIN urls ON urls.id = verdicts.url
  WHERE expires_at IS NOT NULL AND site = ?`;

/** The same report, but a page whose `unavailable_after` has come is `noindex`. */
export function asOf(now: number, report: PageReport): PageReport {
  if (report.unavailableAfter === undefined || report.unavailableAfter > now) return report;
  return {
    ...report,
    verdict: { status: 'absent', reason: 'noindex' },
    content: undefined,
    unavailableAfter: undefined,
  };
}

/** Lists a page again when its `unavailable_after` comes, since no look at it would show a change. */
export class Expiry {
  readonly #parts: ExpiryParts;
  #cancelTimer?: Cancel;
  #nextAt = Number.POSITIVE_INFINITY;
  #isClosed = false;

  constructor(parts: ExpiryParts) {
    this.#parts = parts;
    this.#expectNext();
  }

  /** A verdict has been stored that holds until then. */
  expect(time: number): void {
    if (time >= this.#nextAt || this.#isClosed) return;
    this.#nextAt = time;
    this.#wait();
  }

  /** Call it in the site's turn. */
  async listDue(): Promise<void> {
    const { database, site, catalogue, clock, tell } = this.#parts;
    if (clock.now() < this.#nextAt) return;
    const due = database.all<{ id: number }>(`SELECT DISTINCT id ${EXPIRING} AND expires_at <= ?`, site, clock.now());
    for (const batch of batchesOf(due)) {
      await database.commit(() => {
        for (const { id } of batch) {
          database.run('DELETE FROM verdicts WHERE url = ?', id);
          catalogue.noteWorthReading(id);
        }
      });
    }
    this.#expectNext();
    if (due.length > 0) tell();
  }

  close(): void {
    this.#isClosed = true;
    this.#cancelTimer?.();
  }

  #expectNext(): void {
    const { database, site } = this.#parts;
    const next = database.get<{ at: number }>(`SELECT expires_at AS at ${EXPIRING} ORDER BY expires_at LIMIT 1`, site);
    this.#nextAt = next?.at ?? Number.POSITIVE_INFINITY;
    this.#wait();
  }

  #wait(leastMs = 0): void {
    const { clock, inTurn } = this.#parts;
    this.#cancelTimer?.();
    if (this.#isClosed || this.#nextAt === Number.POSITIVE_INFINITY) return;
    // A survey meets a failure to store too, and reports it.
    const wake = (): void =>
      void inTurn(() => this.listDue())
        .catch(() => {})
        .then(() => this.#wait(RETRY_MS));
    this.#cancelTimer = clock.after(Math.min(Math.max(this.#nextAt - clock.now(), leastMs), LONGEST_WAIT_MS), wake);
  }
}
