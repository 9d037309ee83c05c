/** How long a document root must be left alone to count as settled, and how long that is waited for. */
export interface SettleTimes {
  /** After a page or two were written. */
  editMs: number;
  /** After more pages, a folder or a sitemap. */
  deployMs: number;
  /** While something is missing, empty or looks half written. */
  unfinishedMs: number;
  /** A file that goes on changing for this long is no part of a deploy, and holds nothing up. */
  restlessMs: number;
  /** A root that goes on changing for this long is reported as it is, every `deployMs`. */
  longestMs: number;
}

export const SETTLE_TIMES: SettleTimes = {
  editMs: 350,
  deployMs: 1000,
  unfinishedMs: 2000,
  restlessMs: 5000,
  longestMs: 60_000,
};
