import fs from 'node:fs';
import { formatSize } from '../../../common/figures.ts';
import type { Database } from '../../../common/sqlite/database.ts';
import { ScheduleNotes } from './schedule-notes.ts';

/** What a crawl has run out of. */
export type Shortage = 'max-bytes' | 'disk';

interface QuotaParts {
  database: Database;
  site: number;
  maxBytes(): number;
  /** Where the database is. */
  folder: string;
}

/** How far past the limit it may go: for what was under way when it got there, and for changes of the pages that it has. */
const LEEWAY = { newcomer: 1.1, knownPage: 1.25 };
/** Crawls leave this much of the disk free, or this share of a small one. Known pages may use half of it. */
export const DISK_RESERVE = { bytes: 2 ** 30, share: 0.05 };
const IN_SIGHT_SHARE = 0.2;
const DISK_LOOK_LIFE_MS = 1000;

/** The room that one site has in the crawl's database. */
export class Quota {
  readonly #parts: QuotaParts;
  readonly #notes: ScheduleNotes;
  #start;
  #disk?: { free: number; reserve: number; seenAt: number };

  constructor(parts: QuotaParts) {
    this.#parts = parts;
    this.#notes = new ScheduleNotes(parts.database, parts.site);
    this.#start = this.#notes.get('quota');
  }

  get bytes(): number {
    const { database, site } = this.#parts;
    return database.get<{ bytes: number }>('SELECT bytes FROM usage WHERE site = ?', site)?.bytes ?? 0;
  }

  /** From here on, fetching must not run far ahead of reading, or bodies take the room that their text will need. */
  get isInSight(): boolean {
    return this.bytes > this.#parts.maxBytes() * IN_SIGHT_SHARE;
  }

  /** Why no new URL is to be fetched, if none is. */
  get shortage(): Shortage | undefined {
    const { free, reserve } = this.#lookAtDisk();
    if (this.bytes >= this.#parts.maxBytes()) return 'max-bytes';
    return free < reserve ? 'disk' : undefined;
  }

  /** Why this many more bytes cannot be stored, if they cannot. Below the limit there is room for one page of any size. */
  refusal(more: number, whose: keyof typeof LEEWAY, used = this.bytes): string | undefined {
    const { free, reserve } = this.#lookAtDisk();
    if (used >= this.#parts.maxBytes() && used + more > this.#footing(used) * LEEWAY[whose])
      return this.explain('max-bytes');
    return free - more < reserve / 2 ? this.explain('disk') : undefined;
  }

  explain(shortage: Shortage): string {
    if (shortage === 'disk') return "the indexer's disk is nearly full";
    return `the crawl has no room for it within --crawl-max-bytes ${formatSize(this.#parts.maxBytes())}`;
  }

  /** What the site had when it first reached the limit. That may be far more, and its pages must not freeze for it. */
  #footing(used: number): number {
    const maxBytes = this.#parts.maxBytes();
    if (this.#start?.maxBytes !== maxBytes) {
      this.#start = { maxBytes, bytes: used };
      // On a failing disk the visit cannot be stored either, and that stops the crawl.
      this.#notes.set('quota', this.#start).catch(() => {});
    }
    return this.#start.bytes;
  }

  #lookAtDisk(): { free: number; reserve: number } {
    const now = performance.now();
    if (!this.#disk || now - this.#disk.seenAt > DISK_LOOK_LIFE_MS) {
      const { bavail, blocks, bsize } = fs.statfsSync(this.#parts.folder);
      const reserve = Math.min(DISK_RESERVE.bytes, blocks * bsize * DISK_RESERVE.share);
      // Some file systems tell no size.
      this.#disk = { free: blocks === 0 ? Number.POSITIVE_INFINITY : bavail * bsize, reserve, seenAt: now };
    }
    return this.#disk;
  }
}
