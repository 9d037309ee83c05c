import { setImmediate as giveWay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { pageOf } from '../../../../sites/basics/watch-url.ts';
import { wordingIn } from '../../../repository/contents.ts';
import type { FeedEntry } from '../../../repository/history.ts';
import { ChangeTest } from '../../changes/change-filter.ts';
import { Comparison, changeIn, type PageChange } from '../../changes/comparison.ts';
import type { AlertTarget } from '../../feed-store.ts';
import type { FeedSource } from '../../reading.ts';
import { type Flips, statesOf } from './flips.ts';

/** The entries after `since`, up to `until`. */
export interface FeedRange {
  since: number;
  until: number;
}

/** A page's entries in a range, as one, with the times of the first and the last. */
interface Run {
  change: PageChange;
  begunAt: number;
  endedAt: number;
}

const BATCH = 1000;

/** Finds what is worth telling to one alert's reader. Make one for each look at the feed. */
export class News {
  readonly test: ChangeTest;
  readonly #source: FeedSource;
  readonly #target: AlertTarget;
  readonly #sites = new Map<string, { isWatched: boolean; firstPassEnd: number }>();

  constructor(source: FeedSource, target: AlertTarget) {
    this.#source = source;
    this.#target = target;
    this.test = new ChangeTest(target);
  }

  /** Not a minor change, a page that a first pass has found, or one that has left with its watch. */
  async counts({ seq, site, change, minor }: FeedEntry): Promise<boolean> {
    if (change === 'modified') return !minor || this.#target.minor === true;
    const known = this.#sites.get(site) ?? {
      isWatched: (await this.#source.watch(site)) !== undefined,
      firstPassEnd: await this.#source.history.firstPassEnd(site),
    };
    this.#sites.set(site, known);
    return known.isWatched && (change === 'removed' || seq > known.firstPassEnd);
  }

  async isShown(url: string): Promise<boolean> {
    return (await this.#source.history.wording(url)) !== undefined;
  }

  compare(change: PageChange): Promise<Comparison | undefined> {
    return Comparison.of(this.#source.history, change, this.#target.minor === true);
  }

  /** The pages to tell of, each once, in the order of the feed. `flips` is brought up to date as if they were told. */
  async within(range: FeedRange, flips: Flips, now: number, signal: AbortSignal): Promise<PageChange[]> {
    const runs = await this.#runsWithin(range, signal);
    for (const change of flips.takeSettled(now, (url) => runs.get(url)?.begunAt)) {
      const run = runs.get(change.url) ?? { change, begunAt: now, endedAt: now };
      runs.set(change.url, { ...run, change: joined(change, run.change) });
    }
    const news: PageChange[] = [];
    for (const [url, run] of runs) {
      signal.throwIfAborted();
      const change = joined(flips.untoldOf(url), run.change);
      if (await this.#isNews(change, run.endedAt, flips)) news.push(change);
    }
    return news;
  }

  async #runsWithin({ since, until }: FeedRange, signal: AbortSignal): Promise<Map<string, Run>> {
    const runs = new Map<string, Run>();
    for (let place = since; place < until; ) {
      await giveWay();
      signal.throwIfAborted();
      const { entries, next } = await this.#source.history.after({
        since: place,
        limit: BATCH,
        site: this.#target.site,
      });
      for (const entry of entries) {
        if (entry.seq > until || !(await this.counts(entry))) continue;
        const [run, at] = [runs.get(entry.url), Date.parse(entry.at)];
        runs.set(entry.url, { change: joined(run?.change, changeIn(entry)), begunAt: run?.begunAt ?? at, endedAt: at });
      }
      place = next > place ? next : until;
    }
    return runs;
  }

  async #isNews(change: PageChange, at: number, flips: Flips): Promise<boolean> {
    const { url } = change;
    const { test } = this;
    // In a large deploy, most pages are only counted.
    if (!test.readsWords && flips.isFull && !flips.knows(url) && change.first === change.last)
      return test.admits(change);
    const comparison = await this.compare(change);
    // Where the page has gone or come back since, the next message says so.
    const isOvertaken = !comparison && (change.change === 'removed') === (await this.isShown(url));
    if (isOvertaken) return false;
    const states = statesOf(change, comparison);
    const isNothing =
      (change.isNew && change.change === 'removed') ||
      (comparison && change.change === 'modified' && isSame(comparison));
    if (flips.hold(url, isNothing ? undefined : change, states?.after, at) || isNothing) return false;
    // Whoever waits for words on one page needs to know that it is no longer there.
    const isLoss = change.change === 'removed' && pageOf(this.#target.site ?? '') !== undefined;
    const isWanted = test.admits(change) && (isLoss || test.passes(change.change, comparison));
    if (isWanted && states) flips.noteTold(url, states, at);
    else flips.forget(url);
    return isWanted;
  }
}

/** A page that came back has no text from before it left, so it counts as added. */
function joined(earlier: PageChange | undefined, later: PageChange): PageChange {
  if (!earlier || earlier === later) return later;
  const isNew = earlier.isNew ?? earlier.change === 'added';
  if (later.change !== 'modified') return { ...later, isNew };
  return { ...later, change: earlier.change === 'added' ? 'added' : 'modified', first: earlier.first, isNew };
}

function isSame({ before, after }: Comparison): boolean {
  return isDeepStrictEqual(wordingIn(before), wordingIn(after));
}
