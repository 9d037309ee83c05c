import { RecentMap } from '../../../lib/recent-map.ts';

/** Of one query. */
const MAX_ROWS = 1000;
/** No other process can commit, and then have a request made that relies on it, in less time than this. */
const UNCHECKED_MS = 1;

/** The answers to queries that are made at every message, of tables that seldom change. */
export class RowCache {
  readonly #readVersion: () => number;
  readonly #rows = new Map<string, RecentMap<string, unknown>>();
  #version?: number;
  #checkedAt = Number.NEGATIVE_INFINITY;

  /** `readVersion` gives a number that changes whenever another connection has committed. */
  constructor(readVersion: () => number) {
    this.#readVersion = readVersion;
  }

  get<Row>(query: string, key: string, read: () => Row): Row {
    if (performance.now() - this.#checkedAt > UNCHECKED_MS) this.#check();
    const rows = this.#rows.get(query) ?? new RecentMap(MAX_ROWS);
    if (!rows.has(key)) this.#rows.set(query, rows.set(key, read()));
    return rows.get(key) as Row;
  }

  /** Have the next `get` look for other connections' commits, however soon it comes. */
  doubt(): void {
    this.#checkedAt = Number.NEGATIVE_INFINITY;
  }

  clear(): void {
    this.#rows.clear();
  }

  /** For a new connection, whose versions say nothing of the old one's. */
  reset(): void {
    this.#version = undefined;
    this.doubt();
  }

  #check(): void {
    // Taken first, or a pause of the process would pass for time in which nobody committed.
    const startedAt = performance.now();
    const version = this.#readVersion();
    if (version !== this.#version) this.clear();
    this.#version = version;
    this.#checkedAt = startedAt;
  }
}
