import type { Log } from '../runtime/core/events.ts';
import type { BackgroundTasks } from './background-tasks.ts';
import type { Detectors } from './detectors/detectors.ts';
import type { Dismissals } from './detectors/dismissals.ts';
import type { Intake } from './intake/intake.ts';
import type { BlockList } from './removing/block-list.ts';
import type { Repository } from './repository/repository.ts';
import type { CrawledSites } from './routes/crawled-sites.ts';
import type { Refusals } from './routes/refusals.ts';
import type { Alerts } from './supervision/alerts.ts';
import type { HeldRemovals } from './supervision/held-removals.ts';
import type { WatchCopies } from './watch-copies.ts';
import type { SiteFilter } from './watches.ts';

export interface IndexerLimits {
  /** How long a detector's digest may take to get home. */
  digestWaitMs: number;
  firstRetryMs: number;
  /** How many heartbeats may be missed before a detector counts as silent. */
  missedHeartbeats: number;
  /** In characters. It travels in the detector's state, of which a host takes 16 MB. */
  inventorySize: number;
  /** How long search may take over some changes before `status` says that it is slow. */
  slowSearchMs: number;
  /** How long a member of a cluster keeps its sites without a sign of life. */
  leaseMs: number;
}

/** What all work on a site is done with. */
export interface IndexerParts {
  repository: Repository;
  intake: Intake;
  detectors: Detectors;
  dismissals: Dismissals;
  watchCopies: WatchCopies;
  alerts: Alerts;
  heldRemovals: HeldRemovals;
  blocks: BlockList;
  refusals: Refusals;
  tasks: BackgroundTasks;
  crawls: CrawledSites;
  /** Whether it is for this server to look after a site, and not for another member of its cluster. */
  holds: SiteFilter;
  limits: IndexerLimits;
  log: Log;
}
