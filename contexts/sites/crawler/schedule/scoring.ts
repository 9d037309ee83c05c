import type { Clues, Plan, PlanStore, StoredLink } from './plan-store.ts';
import { clamp } from './rhythm.ts';
import type { ReadPage, Score, Steering } from './steering.ts';

/** A URL keeps its first links, which are the nearest to the start page, and then the most relevant ones. */
const LINKS = { first: 2, most: 6 };
/** In characters. It bounds the server's thread's work for one page. */
const TEXT_SAMPLE = 100_000;
const UNSCORED: Score = { value: 0, parts: {} };
const START_PAGE: Score = { value: 1, parts: { 'start page': 1 } };

/** Gathers the clues of one site's URLs, and has the steering score them. Call it inside a commit, but for `scoreOf`. */
export class Scoring {
  readonly #site: string;
  readonly #store: PlanStore;
  readonly #steering: () => Steering;

  constructor(site: string, store: PlanStore, steering: () => Steering) {
    this.#site = site;
    this.#store = store;
    this.#steering = steering;
  }

  scoreOf(plan: Plan, { links = [], keywords }: Clues = this.#store.cluesOf(plan.id)): Score {
    const { url } = plan;
    const steering = this.#steering();
    if (plan.triedAt === null && url === this.#site) return START_PAGE;
    if (steering.edition() === undefined) return UNSCORED;
    const lead = { url, links: links.map(([, anchor, sourceRelevance]) => ({ anchor, sourceRelevance })) };
    const { value, parts } = keywords ? steering.relevanceOf(keywords) : steering.promiseOf(lead);
    return { value: clamp(value || 0, 0, 1), parts };
  }

  /** Sets the plan's score and weight. */
  rescore(plan: Plan, clues?: Clues): void {
    const steering = this.#steering();
    plan.score = this.scoreOf(plan, clues).value;
    plan.weight = steering.edition() === undefined ? 1 : Math.max(steering.weightOf(plan.score) || 1, 1);
  }

  /** As `rescore`, once the pages that link to it have new scores. */
  rescoreFromSources(plan: Plan): void {
    const links = this.#store.cluesOf(plan.id).links?.map(([source, anchor]): StoredLink => {
      return [source, anchor, this.#store.scoreOf(source) ?? 0];
    });
    if (links) this.#store.saveClues(plan.id, { links });
    this.rescore(plan, { links });
  }

  notePage(plan: Plan, page: Omit<ReadPage, 'url'>): void {
    const keywords = this.#steering().keywordsOf({ ...page, url: plan.url, text: page.text.slice(0, TEXT_SAMPLE) });
    this.#store.saveClues(plan.id, { keywords });
    this.rescore(plan, { keywords });
  }

  noteLink(source: Plan, target: number, anchor: string): void {
    if (!this.#store.isWaiting(target)) return;
    const links = this.#store.cluesOf(target).links ?? [];
    let place = links.findIndex(([id]) => id === source.id);
    if (place < 0 && links.length === LINKS.most) {
      const relevances = links.slice(LINKS.first).map(([, , relevance]) => relevance);
      const least = Math.min(...relevances);
      if (source.score <= least) return;
      place = LINKS.first + relevances.indexOf(least);
    }
    links[place < 0 ? links.length : place] = [source.id, anchor, source.score];
    this.#store.saveClues(target, { links });
    if (this.#steering().edition() === undefined) return;
    const plan = this.#store.get(target) as Plan;
    this.rescore(plan, { links });
    this.#store.save(plan);
  }
}
