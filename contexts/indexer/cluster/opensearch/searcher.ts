import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ParsedQuery } from '../../search/query.ts';
import {
  type IndexCondition,
  IndexIncompleteError,
  MAX_WAITING_SEARCHES,
  type RatedPage,
  type SearchResult,
  type SearchResults,
  SearchUnavailableError,
  type Subject,
} from '../../search/search-index.ts';
import { snippetOf } from '../../search/snippet.ts';
import { FLAWED_PAGES, idOf, matching, type PageDocument, type Weights } from './documents.ts';
import { type Engine, EngineError, type EngineRefusal, isMissing } from './engine.ts';
import { acrossSwap } from './swap-window.ts';

interface Hits {
  total: { value: number };
  hits: { _id: string; _score: number; _source: PageDocument & { flaw?: string } }[];
}

type Answer =
  | { hits: Hits; timed_out: boolean; _shards: { successful: number; total: number } }
  | { error: EngineRefusal; status: number };

const SEARCH_WEIGHTS: Weights = { title: 10, description: 3, text: 1 };
/** BM25 levels off, so it would rate a long list of all subjects as high as a page on one of them. */
const RATING_WEIGHTS: Weights = { title: 20, description: 6, text: 1 };
const NO_HITS: Hits = { total: { value: 0 }, hits: [] };
const LONG_TEXT = 20_000;
const MAX_FLAWS = 1000;

/** The reading end. The public sees the errors of its searches, so they say nothing of the engine. */
export class Searcher {
  readonly #engine: Engine;
  readonly #name: string;
  readonly #timeLimitMs: number;
  #waiting = 0;

  constructor(engine: Engine, name: string, timeLimitMs: number) {
    this.#engine = engine;
    this.#name = name;
    this.#timeLimitMs = timeLimitMs;
  }

  async search(query: ParsedQuery): Promise<SearchResults> {
    const deadline = performance.now() + this.#timeLimitMs;
    const [{ total, hits } = NO_HITS] = await this.#ask([
      { query: matching(query, SEARCH_WEIGHTS), from: query.offset, size: query.limit, track_total_hits: true },
    ]);

    // Finding passages in huge pages is slow, and results that show only their opening are better than none.
    const passagesUntil = (performance.now() + deadline) / 2;
    const results: SearchResult[] = [];
    for (const { _source: page } of hits) {
      if (page.text.length > LONG_TEXT) await nextTurn();
      const phrases = performance.now() < passagesUntil ? query.required : [];
      results.push({ url: page.url, title: page.title, ...snippetOf(page, phrases) });
    }
    return { total: total.value, results };
  }

  async rate(urls: string[], subjects: Subject[]): Promise<RatedPage[]> {
    const among = (must: object, _source: string[] | false): object => ({
      query: { bool: { must, filter: { ids: { values: urls.map(idOf) } } } },
      size: urls.length,
      _source,
    });
    const [pages = NO_HITS, ...rated] = await this.#ask([
      among({ match_all: {} }, ['url', 'title']),
      ...subjects.map((required) => among(matching({ required }, RATING_WEIGHTS), false)),
    ]);
    // A removed page's document has no URL.
    const titles = new Map(pages.hits.map(({ _source }) => [_source.url, _source.title]));
    const columns = rated.map(({ hits }) => new Map(hits.map(({ _id, _score }) => [_id, _score])));
    return urls.flatMap((url) => {
      const [title, id] = [titles.get(url), idOf(url)];
      return title === undefined ? [] : { url, title, scores: columns.map((column) => column.get(id) ?? 0) };
    });
  }

  async inspect(): Promise<IndexCondition> {
    const deadline = performance.now() + this.#timeLimitMs;
    const search = { query: FLAWED_PAGES, size: MAX_FLAWS, _source: ['url', 'flaw'] };
    try {
      const [{ hits } = NO_HITS] = await acrossSwap(() => this.#send([search], deadline));
      return { isWhole: true, flaws: hits.map(({ _source: { url, flaw = '' } }) => ({ url, reason: flaw })) };
    } catch (error) {
      if (error instanceof IndexIncompleteError) return { isWhole: false, flaws: [] };
      throw error;
    }
  }

  async #ask(searches: object[]): Promise<Hits[]> {
    if (this.#waiting >= MAX_WAITING_SEARCHES)
      throw new SearchUnavailableError('Too many searches are waiting. Try again shortly.');
    const deadline = performance.now() + this.#timeLimitMs;
    this.#waiting++;
    try {
      return await acrossSwap(() => this.#send(searches, deadline));
    } catch (error) {
      if (!(error instanceof EngineError)) throw error;
      throw new SearchUnavailableError('The search engine is down or too slow. Try again shortly.');
    } finally {
      this.#waiting--;
    }
  }

  async #send(searches: object[], deadline: number): Promise<Hits[]> {
    const timeLimitMs = Math.max(1, Math.ceil(deadline - performance.now()));
    const lines = searches.flatMap((search) => ['{}', JSON.stringify({ ...search, timeout: `${timeLimitMs}ms` })]);
    const path = `/${this.#name}/_msearch`;
    const { responses } = await this.#engine.request<{ responses: Answer[] }>('POST', path, { lines, timeLimitMs });
    return responses.map((answer) => this.#wholeHitsOf(answer));
  }

  #wholeHitsOf(answer: Answer): Hits {
    if ('error' in answer) {
      if (isMissing(this.#name, answer.error)) throw new IndexIncompleteError();
      throw this.#engine.refusal(answer.status, answer.error);
    }
    if (answer.timed_out) throw this.#engine.failure('ran out of time');
    this.#engine.checkShards(answer._shards.successful === answer._shards.total);
    return answer.hits;
  }
}
