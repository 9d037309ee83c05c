import { DAY_MS, MINUTE_MS } from '../../../lib/time-units.ts';
import { batchesOf } from '../../common/batches.ts';
import type { Database } from '../../common/sqlite/database.ts';
import { FOLDERS_PER_ROUND } from '../basics/limits.ts';
import { folderOf } from '../basics/page-url.ts';
import { markFor, markIn, withMark } from '../reader/fingerprint.ts';
import { FAILED_LOOK, type Look } from '../reader/jobs.ts';
import type { Catalogue, Entry } from '../records/catalogue.ts';
import { SiteNote } from '../records/site-note.ts';
import type { Clearance } from '../sources/page-source.ts';
import type { FolderServer } from './folder-server.ts';
import type { Outages } from './outages.ts';
import { RetryList } from './retry-list.ts';

export interface RecheckParts {
  url: string;
  database: Database;
  site: number;
  catalogue: Catalogue;
  server: FolderServer;
  outages: Outages;
  /** Runs `work` while nothing else works on the site. It rejects once the site is closed. */
  inTurn<Result>(work: () => Promise<Result>): Promise<Result>;
  now(): number;
}

/** The last round. */
interface Round {
  address: string;
  at: number;
  number: number;
}

const ROUND_MS = 15 * MINUTE_MS;
/** Each round asks for its share of the pages. There are 96 in a day, and some may come late. */
const ROUNDS_FOR_ALL = 90;

/**
 * Asks a folder's web server again about files that have not changed, since a password can come without an edit.
 * Requests are made outside the site's turn, so that they hold up no edit.
 */
export class Rechecks {
  readonly retries: RetryList;
  readonly #parts: RecheckParts;
  readonly #round: SiteNote<Round>;
  /** Whether `retries` has the files that were waiting when the host last stopped. */
  #hasResumed = false;

  constructor(parts: RecheckParts) {
    this.#parts = parts;
    this.#round = new SiteNote(parts.database, parts.site, 'rechecks');
    this.retries = new RetryList(parts.now);
  }

  /** When `due` next has anything to do. */
  get dueAt(): number {
    if (!this.#hasResumed) return 0;
    return Math.min((this.#round.value?.at ?? 0) + ROUND_MS, this.retries.dueAt);
  }

  /** Returns whether any page has been listed again, as do `some` and `due`. */
  async all(): Promise<boolean> {
    const at = this.#parts.now();
    const turned = await this.#askFiles(() => true);
    await this.#noteRound(at);
    return turned.length > 0;
  }

  async some(urls: string[]): Promise<boolean> {
    return (await this.#ask(urls.flatMap((url) => this.#parts.catalogue.get(url) ?? []))).length > 0;
  }

  async due(): Promise<boolean> {
    const { server, now } = this.#parts;
    if (!this.#hasResumed) await this.#resume();
    const [last, at] = [this.#round.value, now()];
    if (last?.address !== server.address || Math.abs(at - last.at) >= DAY_MS) return this.all();
    const retried = await this.some(this.retries.takeDue());
    if (Math.abs(at - last.at) < ROUND_MS) return retried;

    const samples = await oneOfEachFolder(this.#files(), last.number);
    const turned = await this.#askFiles(
      ({ id }) => samples.has(id) || id % ROUNDS_FOR_ALL === last.number % ROUNDS_FOR_ALL,
    );
    // A password is mostly put on a whole folder.
    const folders = new Set(turned.map(folderOf));
    if (folders.size > 0) await this.#askFiles(({ url }) => folders.has(folderOf(url)));
    await this.#noteRound(at);
    return retried || turned.length > 0;
  }

  async #resume(): Promise<void> {
    this.#hasResumed = true;
    for await (const files of this.#files()) {
      for (const { url, known } of files)
        if (/^(missing|catch-all)$/.test(markIn(known?.fingerprint) ?? ''))
          this.retries.note(url, { status: 'missing' });
    }
  }

  /** A round that could not be made is made up for. */
  async #noteRound(at: number): Promise<void> {
    const { server, outages, inTurn } = this.#parts;
    if (server.failure || outages.isFrozen) return;
    const number = (this.#round.value?.number ?? 0) + 1;
    await inTurn(() => this.#round.set({ address: server.address, at, number }));
  }

  /** Those with no verdict are waiting to be read, and are asked about then. */
  async *#files(): AsyncGenerator<Entry[]> {
    for await (const entries of this.#parts.catalogue.readEntries({ withVerdict: true }))
      yield entries.filter(({ known }) => markIn(known?.fingerprint) !== undefined);
  }

  /** A batch at a time, since a large site's entries would take much memory. */
  async #askFiles(isWanted: (file: Entry) => boolean): Promise<string[]> {
    const { server, outages } = this.#parts;
    const turned: string[] = [];
    for await (const files of this.#files()) {
      turned.push(...(await this.#ask(files.filter(isWanted))));
      if (server.failure || outages.isFrozen) break;
    }
    return turned;
  }

  /** Gives the URLs whose answers have changed. */
  async #ask(entries: Entry[]): Promise<string[]> {
    const { database, catalogue, server, outages, inTurn } = this.#parts;
    const turned: string[] = [];
    for (const batch of batchesOf(
      entries.filter(({ known }) => known && (hasFailed(known) || markIn(known.fingerprint) !== undefined)),
    )) {
      if (outages.isFrozen) break;
      const answers = await Promise.all(batch.map(({ url }) => server.ask(url, false)));
      if (server.failure) break;
      const news = batch.flatMap((entry, index) => {
        const look = lookAfter(entry.known as Look, answers[index] as Clearance);
        return look ? [{ entry, look }] : [];
      });
      if (news.some(({ entry }) => entry.isPage)) await outages.check();
      if (news.length === 0 || outages.isFrozen) continue;
      await inTurn(() =>
        database.commit(() => {
          for (const { entry, look } of news) {
            const current = catalogue.get(entry.url);
            // A read may have asked since.
            if (!current || current.known?.fingerprint !== entry.known?.fingerprint) continue;
            catalogue.noteSurveyed({ ...current, isDue: true }, look);
            turned.push(current.url);
          }
        }),
      );
    }
    return turned;
  }
}

/** For a site whose web server is not asked for now, so that all its pages are once it is again. Call it inside a commit. */
export function forgetRounds(database: Database, site: number): void {
  database.run('UPDATE sites SET rechecks = NULL WHERE id = ?', site);
}

function hasFailed({ fingerprint }: Look): boolean {
  return fingerprint === FAILED_LOOK.fingerprint;
}

/** What to note for a file that this answer makes worth reading again. */
function lookAfter(known: Look, answer: Clearance): Look | undefined {
  if (hasFailed(known) || answer.status === 'failed') {
    return hasFailed(known) && answer.status === 'failed' ? undefined : FAILED_LOOK;
  }
  const fingerprint = withMark(known.fingerprint, markFor(answer));
  return fingerprint === known.fingerprint ? undefined : { ...known, fingerprint };
}

/** Gives their ids: a page where there is one, and not always the same. Past the limit, the folders take turns. */
async function oneOfEachFolder(batches: AsyncIterable<Entry[]>, round: number): Promise<Set<number>> {
  const chosen = new Map<string, { id: number; rank: number }>();
  for await (const files of batches) {
    for (const { id, url, isPage } of files) {
      const [folder, rank] = [folderOf(url), ((id + round) % ROUNDS_FOR_ALL) + (isPage ? 0 : ROUNDS_FOR_ALL)];
      if (rank < (chosen.get(folder)?.rank ?? Number.POSITIVE_INFINITY)) chosen.set(folder, { id, rank });
    }
  }
  const parts = Math.ceil(chosen.size / FOLDERS_PER_ROUND);
  return new Set([...chosen.values()].filter((_, index) => index % parts === round % parts).map(({ id }) => id));
}
