import { messageOf } from '../../../lib/error-record.ts';
import { type Cancel, type Clock, steadyNow } from '../../common/time/clock.ts';
import { deferred } from '../../common/time/deferred.ts';
import { fileKeyOf } from '../basics/file-key.ts';
import { codeOf } from '../basics/file-system.ts';
import { looksHalfWritten } from '../sources/folder/half-written.ts';
import { documentKindOf, isHtmlName } from '../sources/public-names.ts';
import { type Edit, joinReports, type Report } from './edit.ts';
import type { Watch } from './folder-identity.ts';
import { PendingEdits } from './pending-edits.ts';
import { type Change, RootWatcher } from './root-watcher.ts';
import type { SettleTimes } from './settle-times.ts';

/** Where the host has found URLs, by file key. */
export interface KnownFiles {
  isSitemap(key: string): boolean;
  hasFile(key: string): boolean;
  /** At this name, or below it. */
  hasFolder(key: string): boolean;
}

interface EditReporterParts {
  clock: Clock;
  site: string;
  root: string;
  robotsFile: string;
  watch: Watch;
  settleTimes: SettleTimes;
  known: KnownFiles;
  /** A report is coming. */
  onFirstEdit(): void;
  /**
   * These files have settled, or any may have: `ChangeFinder` (../service/change-finder.ts) looks at their URLs.
   * It is not called again until it has resolved, and must not reject.
   */
  look(keys?: string[]): Promise<void>;
  /** A look has ended, or an edit has waited for long. It is `SiteMonitor.tell`, which wakes the listening aglets. */
  tell(): void;
  onFailure(reason: string): void;
}

const SHORTAGES: Record<string, string> = {
  ENOSPC: 'the system has no more watches (raise fs.inotify.max_user_watches)',
  EMFILE: 'the system has no more watchers (raise fs.inotify.max_user_instances, or the limit on open files)',
};

/** An edit that has waited this long is worth a word to the listeners, who show it as lag. */
const OVERDUE_MS = 1500;

/** Watches a document root, and reports its edits once they have settled. While nothing changes, no timer runs. */
export class EditReporter {
  readonly #parts: EditReporterParts;
  readonly #watcher: RootWatcher;
  readonly #pending: PendingEdits;
  #settling = deferred<void>();
  /** What has settled: the report that is being looked at, and one for all that has settled since. */
  #reports: Report[] = [];
  #cancelReport: Cancel | undefined;
  #scheduling: NodeJS.Immediate | undefined;
  #cancelOverdue: Cancel | undefined;
  #editCount = 0;
  #isClosed = false;

  constructor(parts: EditReporterParts) {
    this.#parts = parts;
    this.#pending = new PendingEdits(parts.settleTimes);
    this.#watcher = new RootWatcher({
      ...parts,
      onChange: (change) => this.#note(change),
      onFailure: (error) => {
        this.close();
        parts.onFailure(SHORTAGES[codeOf(error)] ?? messageOf(error));
      },
    });
  }

  /** The age of the oldest edit that has been noticed and not yet looked at. */
  get waitingMs(): number | undefined {
    const since = Math.min(this.#pending.since, ...this.#reports.map((report) => report.since));
    return since === Infinity ? undefined : this.#now - since;
  }

  /** Resolves when all is watched, or watching has failed. */
  watched(): Promise<void> {
    return this.#watcher.caughtUp();
  }

  /** Resolves when all is watched and no deploy is under way, to a mark for `isDisturbedSince`. */
  async settled(): Promise<number> {
    await this.#watcher.caughtUp();
    if (this.#pending.isUnderWay && !this.#isClosed) await this.#settling.promise;
    return this.#editCount;
  }

  async isDisturbedSince(mark: number): Promise<boolean> {
    await this.#watcher.caughtUp();
    return this.#editCount !== mark;
  }

  /** The listeners have read all that they were told of. */
  noteRead(): void {
    if (this.#reports.length > 0) return;
    this.#pending.noteRead(this.#now);
    this.#scheduleSoon();
  }

  close(): void {
    this.#isClosed = true;
    this.#watcher.close();
    this.#cancelReport?.();
    this.#cancelOverdue?.();
    this.#settling.resolve();
  }

  get #now(): number {
    return steadyNow(this.#parts.clock);
  }

  async #note(change: Change): Promise<void> {
    const edit = await this.#editOf(change);
    if (!edit) {
      this.#pending.noteOther(change, this.#now);
      // The wait may be shorter now, if that file was empty.
      return this.#pending.isUnderWay ? this.#scheduleSoon() : undefined;
    }
    if (!this.#cancelOverdue && !this.#scheduling) this.#parts.onFirstEdit();
    if (this.#pending.noteEdit(change, this.#now, edit)) this.#editCount++;
    this.#scheduleSoon();
  }

  /** A file or folder where the host has found no URL changes no page, as with uploads and caches. */
  async #editOf({ file, names, reach, isGone, size }: Change): Promise<Edit | undefined> {
    const { site, known } = this.#parts;
    const allKeys = names.map((name) => fileKeyOf(site, name));
    if (reach !== 'file') {
      if (reach === 'folder' && !allKeys.some(known.hasFolder)) return undefined;
      return { keys: [], needsSurvey: true, suggestsDeploy: true, isUnfinished: isGone, size: 0 };
    }
    const keys = allKeys.filter(
      (key) => known.isSitemap(key) || ((isHtmlName(key) || documentKindOf(key)) && known.hasFile(key)),
    );
    if (keys.length === 0) return undefined;
    const isUnfinished = isGone || (!this.#pending.isLikelyWhole(file, size) && (await looksHalfWritten(file)));
    return { keys, needsSurvey: false, suggestsDeploy: keys.some(known.isSitemap), isUnfinished, size };
  }

  /** Once for many edits, since it goes through all that wait. */
  #scheduleSoon(): void {
    this.#scheduling ??= setImmediate(() => {
      this.#scheduling = undefined;
      this.#schedule();
    });
  }

  #schedule(): void {
    this.#cancelReport?.();
    if (this.#isClosed) return;
    const { dueAt, isUnderWay } = this.#pending;
    if (!isUnderWay) this.#release();
    if (dueAt < Infinity) this.#cancelReport = this.#parts.clock.after(dueAt - this.#now, () => this.#reportIfDue());
    if (!this.#cancelOverdue) this.#watchForOverdue();
  }

  #watchForOverdue(): void {
    const { waitingMs } = this;
    this.#cancelOverdue = undefined;
    if (waitingMs === undefined) return;
    if (waitingMs >= OVERDUE_MS) this.#parts.tell();
    // Listeners who know of a wait can count on by themselves, and hear when it ends.
    const pauseMs = waitingMs < OVERDUE_MS ? OVERDUE_MS - waitingMs : this.#parts.settleTimes.longestMs;
    this.#cancelOverdue = this.#parts.clock.after(pauseMs, () => this.#watchForOverdue());
  }

  async #reportIfDue(): Promise<void> {
    await this.#watcher.caughtUp();
    const now = this.#now;
    if (!this.#isClosed && this.#pending.dueAt <= now) {
      const [running, ...waiting] = this.#reports;
      const next = joinReports([...waiting, this.#pending.take(now)]);
      this.#reports = running ? [running, next] : [next];
      // Not awaited: a look may itself wait for the next deploy to settle.
      if (!running) void this.#report();
    }
    this.#schedule();
  }

  async #report(): Promise<void> {
    for (let [report] = this.#reports; report && !this.#isClosed; [report] = this.#reports) {
      await this.#parts.look(report.needsSurvey ? undefined : report.keys);
      this.#reports.shift();
      this.#parts.tell();
      this.#cancelOverdue?.();
      if (!this.#isClosed) this.#watchForOverdue();
    }
  }

  #release(): void {
    this.#settling.resolve();
    this.#settling = deferred();
  }
}
