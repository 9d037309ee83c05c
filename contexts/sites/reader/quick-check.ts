import { storageOf } from '../basics/file-system.ts';
import { Robots } from '../robots/robots.ts';
import { DocumentRoot } from '../sources/folder/document-root.ts';
import type { SiteAccess, SiteLocation } from '../sources/page-source.ts';
import { FAILED_LOOK, type Look, type Target } from './jobs.ts';
import { SiteReader } from './site-reader.ts';
import type { StartingPoints } from './starting-points.ts';

/** How long it keeps the main thread before it lets the server's other work run. */
const SLICE_MS = 5;
/** A larger robots.txt may take long to match, which only the reader's thread can afford. */
const ROBOTS_QUICK_LIMIT = 16_000;

/**
 * Confirms that URLs are as they were known, without opening their files. It runs on the main thread, because
 * starting the reader's thread costs more than a survey that finds nothing. All that it cannot confirm is left to that.
 */
export class QuickCheck {
  readonly #reader: SiteReader;
  readonly #onWork: (ms: number) => void;

  private constructor(reader: SiteReader, onWork: (ms: number) => void) {
    this.#reader = reader;
    this.#onWork = onWork;
  }

  /** Undefined where a quick check could hold up the server, as on a network file system that does not answer. */
  static async at(site: SiteLocation & SiteAccess, onWork: (ms: number) => void): Promise<QuickCheck | undefined> {
    for (const folder of new Set([site.root, site.robotsRoot])) {
      if ((await storageOf(folder)) !== 'local') return undefined;
    }
    const source = new DocumentRoot(site, { opensPages: false });
    const robots = await source.fetchRobots();
    if (robots.length + (site.servedRobots?.length ?? 0) > ROBOTS_QUICK_LIMIT) return undefined;
    return new QuickCheck(
      new SiteReader(site.url, source, new Robots(site.url, robots, site.exclude, site.servedRobots)),
      onWork,
    );
  }

  listSitemaps(): StartingPoints {
    return this.#reader.listSitemaps();
  }

  async confirmsSitemap(target: Target): Promise<boolean> {
    return isAsKnown(target, (await this.#reader.readSitemap(target)).look);
  }

  async sift<Item extends Target>(targets: Item[]): Promise<{ confirmed: [Item, Look][]; unconfirmed: Item[] }> {
    const confirmed: [Item, Look][] = [];
    const unconfirmed: Item[] = [];
    let start = performance.now();
    for (const target of targets) {
      const look = await this.#reader.look(target);
      if (isAsKnown(target, look)) confirmed.push([target, look]);
      else unconfirmed.push(target);
      const ms = performance.now() - start;
      if (ms < SLICE_MS && target !== targets.at(-1)) continue;
      this.#onWork(ms);
      await new Promise(setImmediate);
      start = performance.now();
    }
    return { confirmed, unconfirmed };
  }
}

function isAsKnown({ known }: Target, { fingerprint }: Look): boolean {
  return fingerprint === known?.fingerprint && fingerprint !== FAILED_LOOK.fingerprint;
}
