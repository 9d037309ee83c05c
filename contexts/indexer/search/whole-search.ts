import { messageOf } from '../../../lib/error-record.ts';
import { sharedLook } from '../../common/metric.ts';
import { within } from '../../common/time/clock.ts';
import type { Log } from '../../runtime/core/events.ts';
import type { BackgroundTasks } from '../background-tasks.ts';
import type { Intake } from '../intake/intake.ts';
import {
  type IndexCondition,
  IndexIncompleteError,
  type SearchIndex,
  type SearchQuery,
  type SearchResults,
} from './search-index.ts';

export interface SearchCondition extends Pick<IndexCondition, 'flaws'> {
  /** Why search does not answer. `word` is for anybody, and `text` for the operator. */
  outage?: { word: 'search-rebuilding' | 'search-unavailable'; text: string };
}

const LOOK_EVERY_MS = 5000;
/** A search waits for a catch-up that has begun within this time, since most are that short. */
const SHORT_CATCH_UP_MS = 2000;
const REBUILDING = 'The search index is being filled from the stored pages. Search answers 503 until it is whole.';

/** Has an index filled whenever it is not whole, and lets no search pass a part of it off as all. */
export class WholeSearch {
  readonly condition = sharedLook(() => this.#look());
  readonly #index: SearchIndex;
  readonly #intake: Intake;
  readonly #tasks: BackgroundTasks;
  readonly #log: Log;
  /** As much of the catch-up under way as is waited for. */
  #catchingUp: Promise<void> | undefined;
  /** Until then the index may lack any number of changes, or be that of another database. */
  #hasCaughtUp = false;
  #catchUpFailure: string | undefined;
  #wasUnavailable = false;

  /** Make it before the repository is changed: that an index is ahead of its feed shows only until the feed grows. */
  constructor(index: SearchIndex, intake: Intake, tasks: BackgroundTasks, log: Log) {
    this.#index = index;
    this.#intake = intake;
    this.#tasks = tasks;
    this.#log = log;
    void this.#catchUp();
    this.#lookLater();
  }

  async search(query: SearchQuery): Promise<SearchResults> {
    try {
      if (this.#hasCaughtUp) return await this.#index.search(query);
    } catch (error) {
      if (!(error instanceof IndexIncompleteError)) throw error;
    }
    await this.#catchUp();
    if (!this.#hasCaughtUp) throw new IndexIncompleteError();
    return this.#index.search(query);
  }

  #catchUp(): Promise<void> {
    if (this.#catchingUp) return this.#catchingUp;
    const work = this.#intake
      .change(async () => {})
      .then(
        () => {
          this.#hasCaughtUp = true;
          this.#catchUpFailure = undefined;
        },
        (error) => {
          this.#catchUpFailure = messageOf(error);
        },
      )
      .finally(() => {
        this.#catchingUp = undefined;
      });
    this.#catchingUp = within(this.#tasks.clock, SHORT_CATCH_UP_MS, work, () => {});
    return this.#catchingUp;
  }

  #lookLater(): void {
    this.#tasks.after('look at the search index', LOOK_EVERY_MS, () => {
      this.#lookLater();
      return this.condition();
    });
  }

  async #look(): Promise<SearchCondition> {
    const condition = await this.#inspect().catch((error) => unavailable(messageOf(error)));
    const isUnavailable = condition.outage?.word === 'search-unavailable';
    if (isUnavailable !== this.#wasUnavailable && !this.#tasks.closing.aborted) {
      if (isUnavailable) this.#log(condition.outage?.text ?? '', 'error');
      else this.#log('The search index can be used again.');
    }
    this.#wasUnavailable = isUnavailable;
    return condition;
  }

  async #inspect(): Promise<SearchCondition> {
    const first = await this.#index.inspect();
    if (first.isWhole && this.#hasCaughtUp) return { flaws: first.flaws };
    await this.#catchUp();
    const { isWhole, flaws } = await this.#index.inspect();
    if (isWhole && this.#hasCaughtUp) return { flaws };
    if (this.#catchUpFailure) return unavailable(this.#catchUpFailure);
    return { flaws: [], outage: { word: 'search-rebuilding', text: REBUILDING } };
  }
}

function unavailable(cause: string): SearchCondition {
  return { flaws: [], outage: { word: 'search-unavailable', text: `Search does not answer: ${cause}` } };
}
