import type { CommandTable } from '../../common/control-protocol.ts';
import type { Notebook } from '../../runtime/store/tables/notes.ts';
import type { SiteActions } from '../actions/site-actions.ts';
import type { SharedTopic } from '../cluster/shared-notes.ts';
import type { Maker } from '../detectors/detectors.ts';
import type { FeedStore } from '../feeds/feed-store.ts';
import type { Feeds } from '../feeds/feeds.ts';
import type { DigestQueue } from '../intake/digest-queue.ts';
import type { IndexerParts } from '../parts.ts';
import type { Repository } from '../repository/repository.ts';
import type { SearchIndex } from '../search/search-index.ts';
import type { Supervisor } from '../supervision/supervisor.ts';
import type { SiteFilter } from '../watches.ts';

/** Where an indexer keeps what it knows, and with whom it shares its work: in its folder alone, or in a cluster. */
export interface Backend {
  repository: Repository;
  index: SearchIndex;
  feedStore: FeedStore;
  digests: DigestQueue;
  notes<Value>(topic: SharedTopic): Notebook<Value>;
  /** Brings search up to the end of the feed. */
  project(): Promise<void>;
  holds: SiteFilter;
  fellows(): Maker[];
  enlist(workforce: Workforce): Promise<Service>;
}

/** What this server has to do its share with. */
export interface Workforce {
  parts: IndexerParts;
  supervisor: Supervisor;
  feeds: Feeds;
  actions: SiteActions;
  /** Begins to look after the detectors and the routes of these sites. */
  takeOn(concerns: SiteFilter): Promise<void>;
}

export interface Service {
  /** For any site, whoever holds it. */
  actions: SiteActions;
  commands: CommandTable;
  /** Call it once the runtime can send aglets. */
  start(): void;
}
