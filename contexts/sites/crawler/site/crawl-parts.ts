import type { Database } from '../../../common/sqlite/database.ts';
import type { ReaderThread } from '../../reader-thread.ts';
import type { Catalogue } from '../../records/catalogue.ts';
import type { ServedSite } from '../../sources/web-server/served-site.ts';
import type { Fetcher } from '../fetching/fetcher.ts';
import type { Agenda } from '../schedule/agenda.ts';
import type { CopyStore } from './copy-store.ts';
import type { Quota } from './quota.ts';
import type { StandIn } from './stand-in.ts';

/** What the parts of one site's crawl share. */
export interface CrawlParts {
  url: string;
  origin: string;
  database: Database;
  catalogue: Catalogue;
  copies: CopyStore;
  quota: Quota;
  agenda: Agenda;
  now(): number;
  thread: ReaderThread;
  fetcher: Fetcher;
  web: ServedSite;
  standIn: StandIn;
}
