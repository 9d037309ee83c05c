import { systemClock, within } from '../../../runtime/time/clock.ts';
import type { FeedPosition } from '../../repository/repository.ts';
import { parseQuery } from '../query.ts';
import {
  MAX_WAITING_SEARCHES,
  type RatedPage,
  SEARCH_TIME_LIMIT_MS,
  type SearchIndex,
  type SearchQuery,
  type SearchResults,
  SearchUnavailableError,
  type Subject,
  type Writing,
} from '../search-index.ts';
import { IndexThread } from './index-thread.ts';

export interface SqliteSearchOptions {
  /** Counted from the call to `search`, so waiting behind other searches is part of it. Default: 3,000. */
  timeLimitMs?: number;
}

/** Full-text search with FTS5. One worker thread writes and another reads, so that neither waits for the other. */
export class SqliteSearchIndex implements SearchIndex {
  readonly #writer: IndexThread<'writer'>;
  readonly #reader: IndexThread<'reader'>;
  readonly #timeLimitMs: number;
  #fileExists = false;

  constructor(file: string, { timeLimitMs = SEARCH_TIME_LIMIT_MS }: SqliteSearchOptions = {}) {
    this.#writer = new IndexThread('writer', file);
    this.#reader = new IndexThread('reader', file);
    this.#timeLimitMs = timeLimitMs;
  }

  async search(query: SearchQuery): Promise<SearchResults> {
    const parsed = parseQuery(query);
    return this.#read((deadline) => this.#reader.call('search', parsed, deadline));
  }

  rate(urls: string[], subjects: Subject[]): Promise<RatedPage[]> {
    return this.#read((deadline) => this.#reader.call('rate', urls, subjects, deadline));
  }

  async #read<Answer>(ask: (deadline: number) => Promise<Answer | undefined>): Promise<Answer> {
    // Only the writer can create the file.
    if (!this.#fileExists) await this.position();
    if (this.#reader.backlog >= MAX_WAITING_SEARCHES) {
      throw new SearchUnavailableError('Too many searches are waiting. Try again shortly.');
    }

    // The reader gives up by itself, but only between two matches. The caller does not wait for that.
    const results = await within(systemClock, this.#timeLimitMs, ask(Date.now() + this.#timeLimitMs), () => undefined);
    if (results) return results;
    throw new SearchUnavailableError(`The search took over ${this.#timeLimitMs} ms. Try fewer or rarer words.`);
  }

  async position(): Promise<FeedPosition | undefined> {
    const position = await this.#writer.call('position');
    this.#fileExists = true;
    return position;
  }

  /** Each update is one transaction, which moves the position too. */
  async beginWriting(): Promise<Writing> {
    return {
      start: await this.position(),
      reset: (feed) => this.#writer.call('reset', feed),
      update: (updates) => this.#writer.call('update', updates),
      finish: async () => {},
    };
  }

  async close(): Promise<void> {
    // The last to close folds the write-ahead log into the file, which a reader cannot do.
    await this.#reader.close();
    await this.#writer.close();
  }
}
