import { type Edit, joinReports, type Report } from './edit.ts';
import type { SettleTimes } from './settle-times.ts';

/** What is reported at once, so that an ordinary edit never queues behind much. */
export const SHARE = { files: 50, bytes: 1_000_000 };
/** In units of `restlessMs`: how long a file that never looks whole is waited for, or a listener that does not read. */
const LONGEST_WAIT = 3;

type Waiting = Edit & { since: number; last: number };

/** The edits of files that never rest. They are reported a share at a time, the oldest first. */
export class RestlessEdits {
  readonly #settleTimes: SettleTimes;
  readonly #waiting = new Map<string, Waiting>();
  #nextShareAt = -Infinity;
  /** When the last share was taken, until it has been read. */
  #unreadSince: number | undefined;

  constructor(settleTimes: SettleTimes) {
    this.#settleTimes = settleTimes;
  }

  /** Infinity when none waits. */
  get since(): number {
    return this.#least(({ since }) => since);
  }

  /** Infinity when none waits. */
  get dueAt(): number {
    // A pass ends only when it finds nothing more to read, so it must get ahead of the shares.
    const readingMs = this.#unreadSince === undefined ? 0 : LONGEST_WAIT * this.#settleTimes.restlessMs;
    return Math.max(
      this.#least((edit) => this.#readyAt(edit)),
      this.#nextShareAt + readingMs,
    );
  }

  note(file: string, now: number, edit: Edit, since: number = now): void {
    this.#waiting.set(file, { ...edit, since: Math.min(this.#waiting.get(file)?.since ?? since, since), last: now });
  }

  /** Whether the file looked whole at no more than this size, at an edit that still waits. */
  wasWholeAt(file: string, size: number): boolean {
    const edit = this.#waiting.get(file);
    return edit !== undefined && !edit.isUnfinished && edit.size <= size;
  }

  /** An edit of this file is now part of a deploy. Tells since when one has waited here. */
  forget(file: string): number | undefined {
    const since = this.#waiting.get(file)?.since;
    this.#waiting.delete(file);
    return since;
  }

  /** The listeners have read all that was reported. On a slow machine, shares take at most half of the time. */
  noteRead(now: number): void {
    if (this.#unreadSince === undefined) return;
    const tookMs = Math.min(now - this.#unreadSince, this.#settleTimes.restlessMs);
    this.#nextShareAt = Math.max(this.#nextShareAt, now + tookMs);
    this.#unreadSince = undefined;
  }

  take(now: number): Report {
    const { deployMs, restlessMs } = this.#settleTimes;
    const share: Waiting[] = [];
    let bytes = 0;
    for (const [file, edit] of this.#waiting) {
      if (share.length === SHARE.files || bytes >= SHARE.bytes) break;
      if (this.#readyAt(edit) > now) continue;
      share.push(edit);
      bytes += edit.size;
      this.#waiting.delete(file);
    }
    const report = joinReports(share);
    this.#nextShareAt =
      now + Math.max(deployMs * Math.max(bytes / SHARE.bytes, 1), report.needsSurvey ? restlessMs : 0);
    this.#unreadSince = now;
    return report;
  }

  #readyAt({ isUnfinished, since, last }: Waiting): number {
    const { editMs, unfinishedMs, restlessMs } = this.#settleTimes;
    if (isUnfinished) return Math.min(last + unfinishedMs, since + LONGEST_WAIT * restlessMs);
    return Math.min(last + editMs, since + restlessMs);
  }

  #least(timeOf: (edit: Waiting) => number): number {
    let least = Infinity;
    for (const edit of this.#waiting.values()) least = Math.min(least, timeOf(edit));
    return least;
  }
}
