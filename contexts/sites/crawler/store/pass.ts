export interface Pass {
  /** A URL that was last checked before this time, in milliseconds since 1970, has not been looked at in this pass. */
  dueBefore: number;
  /** Whether it answers a `sync`, and so must look at every page. */
  isThorough: boolean;
}

export interface Visit {
  id: number;
  url: string;
}

/** `changed` speaks of a page's bytes, or of its coming or going. */
export type VisitOutcome = 'new' | 'changed' | 'unchanged' | 'failed';
