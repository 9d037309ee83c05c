import { type Edit, FILE_LIMIT, joinReports, type Report, type Touch } from './edit.ts';
import { RestlessEdits } from './restless-edits.ts';
import { RestlessFiles } from './restless-files.ts';
import type { SettleTimes } from './settle-times.ts';

const EDIT_SIZE = 2;

/**
 * Gathers the changes to a root, and says when they are due to be reported. Edits that come together wait for each
 * other, but not for what was changing anyway. Times are given, in milliseconds.
 */
export class PendingEdits {
  readonly #settleTimes: SettleTimes;
  readonly #restlessFiles: RestlessFiles;
  readonly #restless: RestlessEdits;
  /** Of files that are not restless. The oldest comes first. */
  readonly #edits = new Map<string, Edit & { since: number }>();
  readonly #editedAreas = new Set<string>();
  readonly #unfinished = new Set<string>();
  readonly #suggestive = new Set<string>();
  #isTooLarge = false;
  #activity = { first: -Infinity, last: -Infinity };
  #beganAt = 0;
  /** When the ordinary edits that were last reported should be through. */
  #nextGapAt = -Infinity;

  constructor(settleTimes: SettleTimes) {
    this.#settleTimes = settleTimes;
    this.#restlessFiles = new RestlessFiles(settleTimes);
    this.#restless = new RestlessEdits(settleTimes);
  }

  /** Whether pages that are read now may be those of half a deploy. */
  get isUnderWay(): boolean {
    return this.#edits.size > 0 && this.#activity.last - this.#activity.first < this.#settleTimes.longestMs;
  }

  /** When the oldest edit that waits was made. Infinity when none does. */
  get since(): number {
    const [oldest] = this.#edits.values();
    return Math.min(oldest?.since ?? Infinity, this.#restless.since);
  }

  /** Infinity when there is nothing to report. */
  get dueAt(): number {
    const { deployMs, longestMs } = this.#settleTimes;
    if (this.#edits.size === 0) return Math.max(this.#restless.dueAt, this.#nextGapAt);
    const { first, last } = this.#activity;
    return Math.min(last + this.#quietMs, Math.max(first + longestMs, this.#beganAt + deployMs));
  }

  /** Tells whether the edit is part of a deploy that is under way. */
  noteEdit(touch: Touch, now: number, edit: Edit): boolean {
    const { file, area } = touch;
    const since = this.#edits.get(file)?.since;
    // A deploy that is too large to list stays whole.
    const isRestless =
      this.#restlessFiles.noteFile(touch, now, since !== undefined) && !(this.#isTooLarge && since !== undefined);
    // One that has just turned restless counts too, so that others in its rhythm get the time to show themselves.
    if (!isRestless || since !== undefined) this.#noteActivity(now);
    this.#unfinished.delete(file);
    this.#suggestive.delete(file);
    if (isRestless) {
      this.#edits.delete(file);
      this.#restless.note(file, now, edit, since);
      if (this.#edits.size === 0) this.#editedAreas.clear();
      return false;
    }
    if (this.#edits.size === 0) this.#beganAt = now;
    this.#isTooLarge ||= this.#edits.size >= FILE_LIMIT;
    if (!this.#isTooLarge) {
      this.#edits.set(file, { ...edit, since: since ?? this.#restless.forget(file) ?? now });
      this.#editedAreas.add(area);
      if (edit.suggestsDeploy) this.#suggestive.add(file);
    }
    if (edit.isUnfinished && this.#unfinished.size < FILE_LIMIT) this.#unfinished.add(file);
    return this.isUnderWay;
  }

  /** Spares opening a restless file at each of its edits. */
  isLikelyWhole(file: string, size: number): boolean {
    return this.#restless.wasWholeAt(file, size);
  }

  /** A file that is no page shows that a deploy goes on, unless such files were coming well before that began. */
  noteOther(touch: Touch, now: number): void {
    const { deployMs, restlessMs } = this.#settleTimes;
    if (this.#restlessFiles.noteFile(touch, now, this.#edits.size > 0)) return;
    this.#unfinished.delete(touch.file);
    const busySince = this.#restlessFiles.noteArea(touch, now);
    // A deploy that goes through a folder in order may well begin with images.
    const leadMs = this.#editedAreas.has(touch.area) ? restlessMs : deployMs;
    if (this.#edits.size === 0 || this.#beganAt - busySince >= leadMs) return;
    this.#noteActivity(now);
    // A slow rsync leaves its next temporary file empty until it has a buffer's worth to write.
    if (touch.isEmpty && this.#unfinished.size < FILE_LIMIT) this.#unfinished.add(touch.file);
  }

  /** The listeners have read all that was reported. */
  noteRead(now: number): void {
    this.#restless.noteRead(now);
  }

  /** What is due, which is then forgotten. */
  take(now: number): Report {
    const { deployMs, restlessMs } = this.#settleTimes;
    const reports: Report[] = [...this.#edits.values()];
    // Ordinary edits go first, unless they leave no gap.
    const yieldMs = reports.length > 0 ? restlessMs : 0;
    if (reports.length > 0) this.#nextGapAt = now + deployMs;
    if (this.#restless.dueAt + yieldMs <= now) reports.push(this.#restless.take(now));
    const report = joinReports(reports);
    report.needsSurvey ||= this.#isTooLarge;
    for (const gathered of [this.#edits, this.#editedAreas, this.#unfinished, this.#suggestive]) gathered.clear();
    this.#isTooLarge = false;
    return report;
  }

  get #quietMs(): number {
    const { editMs, deployMs, unfinishedMs } = this.#settleTimes;
    if (this.#unfinished.size > 0) return unfinishedMs;
    return this.#suggestive.size > 0 || this.#edits.size > EDIT_SIZE ? deployMs : editMs;
  }

  #noteActivity(now: number): void {
    const goesOn = now - this.#activity.last <= Math.max(this.#quietMs, this.#settleTimes.deployMs);
    this.#activity = { first: goesOn ? this.#activity.first : now, last: now };
  }
}
