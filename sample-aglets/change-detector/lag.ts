import { registerClass } from 'aglets';

/** A live host speaks within this time of an edit, even of one that it holds back. */
const NOTICE_MS = 2000;
/** An indexer that is told of a greater lag on a live site may count on from there, until it is told otherwise. */
const BEHIND_MS = 500;

/** How far the indexer may be behind the site. */
export class Lag {
  /** Every change before this has been reported. Unknown until a whole pass has ended. */
  currentAt?: number;
  /** Whether the indexer last heard that a live site is behind. */
  isToldBehind = false;
  /** When the oldest edit was made that the host was holding back at the end of the last pass. */
  private waitingSince?: number;

  get ms(): number | undefined {
    return this.currentAt === undefined ? undefined : Math.max(Date.now() - this.currentAt, 0);
  }

  get isBehind(): boolean {
    return (this.ms ?? 0) > BEHIND_MS;
  }

  noteTold(ms: number, isLive?: boolean): void {
    this.isToldBehind = isLive === true && ms > BEHIND_MS;
  }

  notePassEnd(surveyedAt?: number, waitingSince?: number): void {
    this.currentAt = surveyedAt ?? this.currentAt;
    this.waitingSince = waitingSince;
  }

  /** On a live site with nothing left to read, what was true at the last survey has been kept true since. */
  noteCaughtUp(at: number = Date.now()): void {
    if (this.currentAt !== undefined) this.currentAt = this.waitingSince ?? Math.max(this.currentAt, at);
  }

  /** The same held until the edits that may be the reason for this pass. */
  notePassStart(): void {
    this.noteCaughtUp(Date.now() - NOTICE_MS);
  }
}
registerClass(Lag);
