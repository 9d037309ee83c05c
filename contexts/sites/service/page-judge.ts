import { createHash } from 'node:crypto';
import type { ReadingRules } from '../../../lib/services/site.ts';
import type { Database } from '../../common/sqlite/database.ts';
import { ALIAS_DEPTH } from '../basics/limits.ts';
import { withIndexName } from '../basics/page-url.ts';
import type { PageReport, Target, Verdict } from '../reader/jobs.ts';
import { ALIAS, type Aliases, type Original, type Reading } from '../records/aliases.ts';
import { type Catalogue, type Entry, UNSERVED } from '../records/catalogue.ts';
import { asOf, type Expiry } from '../records/expiry.ts';
import type { LinkFollower } from '../records/link-follower.ts';
import type { ReadingStore } from '../records/reading-store.ts';
import type { SiteInspector } from './site-inspector.ts';

/** What reading one URL gave. */
export interface ReadNews {
  id: number;
  /** Whether the URL had never been read. */
  isFirst: boolean;
  verdict: Verdict;
  /** Serialized. It and the links are left out when the page is as it was known. */
  content?: string;
  targets: [id: number, anchor: string][];
}

export interface PageJudgeParts {
  site: string;
  aliases: Aliases;
  database: Database;
  inspector: SiteInspector;
  catalogue: Catalogue;
  readings: ReadingStore;
  linkFollower: LinkFollower;
  expiry: Expiry;
  now(): number;
  /** Hears of readings before they are stored, so that a crash cannot keep one from it. */
  onRead?(readings: ReadNews[]): Promise<void>;
}

export interface Judgement {
  verdicts: Map<string, Verdict>;
  /** The URLs that it did not come to before it gave way. */
  left: string[];
}

/** `known` is set only with `stored`, since a page that is found unchanged is given that verdict. */
interface PageToRead extends Target {
  entry: Entry;
  stored?: Verdict;
}

/** Reaches verdicts on a site's pages, parsing only what is new, and stores them with the links that they show. */
export class PageJudge {
  readonly #parts: PageJudgeParts;

  constructor(parts: PageJudgeParts) {
    this.#parts = parts;
  }

  /** A URL that the host has not found gets no verdict, and is not `left` either. */
  async judge(urls: string[], rules: ReadingRules, mustGiveWay: () => boolean): Promise<Judgement> {
    const { catalogue, inspector, readings, now } = this.#parts;
    const rulesKey = createHash('sha256').update(JSON.stringify(rules)).digest('base64url').slice(0, 22);
    const pages = [...new Set(urls)].flatMap((url): PageToRead[] => {
      const entry = catalogue.get(url);
      if (entry?.url !== url) return [];
      const stored = readings.verdictFor(entry.id, rulesKey);
      return [{ url, entry, stored, known: stored && entry.known, isPage: entry.isPage }];
    });

    const verdicts = new Map<string, Verdict>();
    // One turn's reports are stored while the next turn's pages are parsed.
    let recording = Promise.resolve();
    try {
      for await (const turn of inspector.read(pages, rules)) {
        const reports = turn.map(([page, report]): [PageToRead, PageReport] => [page, asOf(now(), report)]);
        await recording;
        recording = this.#record(reports, rulesKey).then((judged) => {
          for (const [url, verdict] of judged) verdicts.set(url, verdict);
        });
        recording.catch(() => {}); // A failure is thrown where it is awaited.
        if (mustGiveWay()) break;
      }
    } finally {
      await recording;
    }
    return { verdicts, left: pages.map(({ url }) => url).filter((url) => !verdicts.has(url)) };
  }

  /** Gives the verdicts as they stand once aliases are told from pages. */
  async #record(read: [PageToRead, PageReport][], rulesKey: string): Promise<[url: string, Verdict][]> {
    const { aliases, catalogue, database, linkFollower, readings, expiry, onRead } = this.#parts;
    const fresh = read.flatMap(([{ entry }, { verdict, traits }]): Reading[] =>
      verdict ? [{ entry, ...traits, hasFailed: verdict.status === 'failed' }] : [],
    );
    // A copy waits only for an original that is in the catalogue, and the copy may be all that leads there.
    await linkFollower.follow(
      read.flatMap(([{ entry }, { traits: { canonical } = {}, leadsTo }]) =>
        canonical && leadsTo?.includes(canonical) && !catalogue.get(canonical) ? [[entry, [canonical]]] : [],
      ),
    );
    const originals = aliases.among(fresh, rulesKey);
    const reports = read.map(([page, report]): [PageToRead, PageReport] => {
      const original = originals.get(page.entry.id);
      return [page, original ? asAliasOf(original, page.entry, report) : this.#withNamedFile(page.entry, report)];
    });
    // Links are stored first: a page with a stored verdict is not parsed again, so a crash between would lose them.
    const ids = await linkFollower.follow(
      reports.flatMap(([{ entry }, { leadsTo }]) => {
        const depth = originals.has(entry.id) ? Math.max(entry.depth, ALIAS_DEPTH) : entry.depth;
        return leadsTo ? [[{ ...entry, depth }, leadsTo]] : [];
      }),
    );
    await onRead?.(reports.map(([page, report]) => newsOf(page, report, ids)));
    await catalogue.name(reports.flatMap(([, { namedFolders = [] }]) => namedFolders));
    await database.commit(() => {
      for (const [page, report] of reports) {
        // It may have been named a moment ago, by a page that was read beside it.
        const isStale = !page.entry.isNamed && isUnserved(report) && catalogue.get(page.url)?.isNamed;
        const { look, verdict, leadsTo, content, stencil, glossedText, unavailableAfter } = report;
        const targets = leadsTo?.flatMap((url) => ids.get(url) ?? []);
        catalogue.noteRead(page.entry, look, verdictOn(page, report));
        if (targets) catalogue.noteLinks(page.entry, targets);
        if (isStale) catalogue.noteWorthReading(page.entry.id);
        else if (verdict) readings.note(page.entry.id, rulesKey, verdict, content, unavailableAfter);
        if (stencil && verdict?.status === 'page') readings.noteStencil(page.entry.id, rulesKey, stencil);
        if (content && glossedText) readings.noteGlossed(page.entry.id, look.fingerprint, content, glossedText);
        if (unavailableAfter !== undefined) expiry.expect(unavailableAfter);
      }
      aliases.note(fresh, originals, rulesKey);
      if (fresh.some(({ entry }) => entry.url.includes('?'))) linkFollower.noteAliasesFound();
    });
    return reports.map(([page, report]) => [page.url, verdictOn(page, report)]);
  }

  /** Where a folder's address is not served, the `index.html` by which it was found may be. */
  #withNamedFile({ url, wasPage }: Entry, report: PageReport): PageReport {
    const { site, catalogue } = this.#parts;
    // Whoever names a site means its start page, by either address.
    const isWanted = isUnserved(report) && (catalogue.get(url)?.isNamed || (url === site && !wasPage));
    return isWanted ? { ...report, leadsTo: [...(report.leadsTo ?? []), withIndexName(url)] } : report;
  }
}

function isUnserved({ verdict }: PageReport): boolean {
  return verdict?.status === 'absent' && UNSERVED.includes(verdict.reason);
}

/** It leads to its original, so that this is not forgotten. */
function asAliasOf(original: Original, { depth }: Entry, { look, leadsTo = [], anchors }: PageReport): PageReport {
  const others = original.isAwaited || depth >= ALIAS_DEPTH ? [] : leadsTo;
  return { look, verdict: ALIAS, leadsTo: [original.entry.url, ...others], anchors };
}

function verdictOn({ stored }: PageToRead, { verdict }: PageReport): Verdict {
  const found = verdict ?? (stored as Verdict);
  return found.status === 'failed' ? { status: 'failed', reason: found.reason } : found;
}

function newsOf(page: PageToRead, report: PageReport, ids: Map<string, number>): ReadNews {
  const { content, leadsTo = [], anchors } = report;
  const targets = leadsTo.flatMap((url): ReadNews['targets'] =>
    ids.has(url) ? [[ids.get(url) as number, anchors?.get(url) ?? '']] : [],
  );
  return { id: page.entry.id, isFirst: !page.entry.known, verdict: verdictOn(page, report), content, targets };
}
