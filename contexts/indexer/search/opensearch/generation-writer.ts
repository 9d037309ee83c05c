import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { FeedPosition, PageUpdate } from '../../repository/repository.ts';
import { bulkItemOf, POSITION_ID, positionItemOf } from './documents.ts';
import { type Engine, EngineError, isMissing, type Refusal } from './engine.ts';
import { inletOf, rethrowIfReplaced } from './generations.ts';
import { acrossSwap } from './swap-window.ts';

interface ItemOutcome {
  status: number;
  error?: Refusal;
}

const OUTDATED = 409;
const TOO_BUSY = 429;
const BUSY_PAUSES_MS = [100, 400, 1600];
/** A long catch-up that is cut short loses no more work than this. */
const PAGES_BETWEEN_PUBLISHING = 20_000;
/** How long preparing pages may keep searches waiting for the main thread. */
const TURN_MS = 10;

/** Undefined if there is no such index or alias, or it has lost its position. */
export function readPosition(engine: Engine, index: string): Promise<FeedPosition | undefined> {
  return acrossSwap(async () => {
    try {
      return await engine.request<FeedPosition>('GET', `/${index}/_source/${POSITION_ID}`);
    } catch (error) {
      const refusal = error instanceof EngineError ? error.refusal : {};
      if (isMissing(index, refusal) || refusal.type === 'resource_not_found_exception') return undefined;
      throw error;
    }
  });
}

/** Writes a feed, in order, to one generation. Others may do so too: of two versions of a document the later stays. */
export class GenerationWriter {
  readonly generation: string;
  readonly #engine: Engine;
  #reached: FeedPosition;
  #unpublished = 0;

  constructor(engine: Engine, generation: string, start: FeedPosition) {
    this.generation = generation;
    this.#engine = engine;
    this.#reached = start;
  }

  async update(updates: PageUpdate[]): Promise<void> {
    const last = updates.at(-1);
    if (!last) return;
    await this.#store(await bulkItemsOf(updates));
    this.#reached = { ...this.#reached, seq: last.seq };
    this.#unpublished += updates.length;
    if (this.#unpublished >= PAGES_BETWEEN_PUBLISHING) await this.publish();
  }

  /** Makes the pages searchable, and only then says so. */
  async publish(): Promise<void> {
    if (this.#unpublished === 0) return;
    await acrossSwap(() => this.#refresh());
    await this.storePosition();
    this.#unpublished = 0;
  }

  storePosition(): Promise<void> {
    return this.#store([positionItemOf(this.#reached)]);
  }

  async #refresh(): Promise<void> {
    const { _shards } = await this.#engine
      .request<{ _shards: { failed: number; successful: number } }>('POST', `/${inletOf(this.generation)}/_refresh`)
      .catch(rethrowIfReplaced);
    // The total counts replicas that have no node, too.
    this.#engine.checkShards(_shards.failed === 0 && _shards.successful > 0);
  }

  /** Resolves only if the index has every item, or something later. */
  async #store(items: string[], [pause, ...laterPauses] = BUSY_PAUSES_MS): Promise<void> {
    const outcomes = await this.#send(items);
    const failures = outcomes.filter(isFailure);
    const [first] = failures;
    if (!first) return;
    const lasting = pause === undefined ? first : failures.find(({ status }) => status !== TOO_BUSY);
    if (lasting) rethrowIfReplaced(this.#engine.refusal(lasting.status, lasting.error));
    await sleep(pause);
    const refused = items.filter((_, place) => outcomes[place]?.status === TOO_BUSY);
    await this.#store(refused, laterPauses);
  }

  async #send(lines: string[]): Promise<ItemOutcome[]> {
    const query = { require_alias: true, filter_path: 'items.*.status,items.*.error' };
    try {
      const path = `/${inletOf(this.generation)}/_bulk`;
      const { items } = await this.#engine.request<{ items?: { index: ItemOutcome }[] }>('POST', path, {
        query,
        lines,
      });
      if (items?.length !== lines.length) throw this.#engine.failure('did not answer for every page that was sent');
      return items.map(({ index }) => index);
    } catch (error) {
      if (!(error instanceof EngineError && error.status === TOO_BUSY)) rethrowIfReplaced(error);
      return lines.map(() => ({ status: TOO_BUSY, error: error.refusal }));
    }
  }
}

function isFailure({ status }: ItemOutcome): boolean {
  return status >= 300 && status !== OUTDATED;
}

async function bulkItemsOf(updates: PageUpdate[]): Promise<string[]> {
  const items: string[] = [];
  let turnBegan = performance.now();
  for (const update of updates) {
    items.push(bulkItemOf(update));
    if (performance.now() - turnBegan < TURN_MS) continue;
    await nextTurn();
    turnBegan = performance.now();
  }
  return items;
}
