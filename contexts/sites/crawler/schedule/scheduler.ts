import type { Database } from '../../../common/sqlite/database.ts';
import type { Clock } from '../../../common/time/clock.ts';
import type { Fetcher, Observation } from '../fetching/fetcher.ts';
import { Agenda, type Commons, type Stores } from './agenda.ts';
import { Allotter } from './allotter.ts';
import { ScheduleNotes, WHOLE_INDEXER } from './schedule-notes.ts';
import { NO_STEERING, type Steering } from './steering.ts';
import type { ScheduleSettings } from './terms.ts';

/** Probes, scouts and lookups of offers have bounds of their own. */
const COUNTED_PURPOSES = new Set(['page', 'sitemap', 'robots']);

/** The agendas of all crawled sites, and what they share: the interests, the settings and the indexer's budget. */
export class Scheduler implements Commons {
  readonly clock: Clock;
  readonly allotter: Allotter;
  settings: ScheduleSettings;
  steering = NO_STEERING;
  /** By origin. */
  readonly #agendas = new Map<string, Set<Agenda>>();
  #notes?: ScheduleNotes;
  #stopListening?: () => void;

  constructor(clock: Clock, settings: ScheduleSettings, fetcher: Pick<Fetcher, 'observe'>) {
    this.clock = clock;
    this.allotter = new Allotter(clock);
    this.settings = settings;
    fetcher.observe((observation) => this.#charge(observation));
  }

  steer(steering: Steering): void {
    this.#stopListening?.();
    this.steering = steering;
    this.#stopListening = steering.onChange(() => this.#review());
    this.#review();
  }

  configure(settings: ScheduleSettings): void {
    const isNewRate = settings.maxRequests !== this.settings.maxRequests;
    this.settings = settings;
    if (isNewRate) this.allotter.budget = this.#notes?.budgetFor(settings.maxRequests);
    this.#review();
  }

  /** It does nothing until it is given terms and a crawl to direct. */
  open(url: string, database: Database, site: number, stores: Stores): Agenda {
    if (!this.#notes) {
      this.#notes = new ScheduleNotes(database, WHOLE_INDEXER);
      this.allotter.budget = this.#notes.budgetFor(this.settings.maxRequests);
    }
    const agenda = new Agenda(url, database, site, stores, this);
    const { origin } = new URL(url);
    this.#agendas.set(origin, (this.#agendas.get(origin) ?? new Set()).add(agenda));
    return agenda;
  }

  close(agenda: Agenda): Promise<void> {
    const { origin } = new URL(agenda.url);
    this.#agendas.get(origin)?.delete(agenda);
    if (this.#agendas.get(origin)?.size === 0) this.#agendas.delete(origin);
    return agenda.close();
  }

  /** The agenda of the innermost crawled site that has this URL. */
  agendaOf(url: string): Agenda | undefined {
    const agendas = [...(this.#agendas.get(URL.parse(url)?.origin ?? '') ?? [])];
    return agendas
      .filter((each) => url.startsWith(each.url))
      .sort((one, other) => other.url.length - one.url.length)[0];
  }

  #review(): void {
    for (const agendas of this.#agendas.values()) for (const agenda of agendas) agenda.review();
  }

  #charge({ origin, url, purpose }: Observation): void {
    const [any] = this.#agendas.get(origin) ?? [];
    if (!any || !COUNTED_PURPOSES.has(purpose)) return;
    // robots.txt may lie outside every site of its origin.
    (this.agendaOf(url) ?? any).noteRequest();
    this.#notes?.spend(this.allotter.budget, this.clock.now());
  }
}
