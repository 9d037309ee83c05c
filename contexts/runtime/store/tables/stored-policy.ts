/** What one owner's aglets may do on this server. Sizes are in bytes. */
export interface Policy {
  sites: string[] | 'all';
  /** Patterns as in robots.txt. A page is offered if it matches one of `paths` and none of `excludePaths`. */
  paths: string[] | 'all';
  excludePaths: string[];
  /** In cores, host services included. */
  cpu: number;
  /** Of its sandbox. */
  memory: number;
  storage: number;
  /** Here at one time, inactive ones included. */
  aglets: number;
  /** Of those, the ones that other aglets have cloned or created. */
  clones: number;
  bytesPerDay: number;
  /** Where its aglets may send and travel, besides `destinations`. */
  reach: 'home' | 'trusted' | 'tour' | 'any';
  destinations: string[];
  hours: string[] | 'always';
  timeZone: string;
}
