/** A file or folder that was written or removed. */
export interface Touch {
  /** Its absolute path. */
  file: string;
  /** The top folder that it lies in, or '' for the root's own files. */
  area: string;
  isGone: boolean;
  isEmpty?: boolean;
}

/** What a touch means for the site. */
export interface Edit {
  /** The file keys of the pages and sitemaps that it may have changed. */
  keys: string[];
  needsSurvey: boolean;
  /** Whether it seldom comes alone, as with a folder or a sitemap. */
  suggestsDeploy: boolean;
  isUnfinished: boolean;
  /** Of the file, in bytes. */
  size: number;
}

/** Edits that are ready to be looked at. */
export interface Report {
  keys: string[];
  needsSurvey: boolean;
  /** When the oldest was made. */
  since: number;
}

/** Beyond this many files a survey is no dearer, and needs no list of them. */
export const FILE_LIMIT = 10_000;

export function joinReports(reports: Report[]): Report {
  return {
    keys: [...new Set(reports.flatMap(({ keys }) => keys))],
    needsSurvey: reports.some(({ needsSurvey }) => needsSurvey),
    since: reports.reduce((oldest, { since }) => Math.min(oldest, since), Infinity),
  };
}
