import { messageOf } from '../../../../lib/error-record.ts';
import type { Clock } from '../../../common/time/clock.ts';
import type { Store } from '../../../runtime/store/store.ts';
import type { Hooks } from '../../../server/hooks.ts';
import type { Crawler } from '../../../sites/crawler/crawler.ts';
import type { IndexerCommands } from '../../commands/indexer-commands.ts';
import type { HeardSearch } from '../../search/public-search.ts';
import { type ExplainCommands, explain } from './explanation.ts';
import type { InterestBoard } from './interest-board.ts';
import { InterestSteering } from './interest-steering.ts';
import { type RegionCommands, regionCommands } from './region-commands.ts';
import { Regions } from './regions.ts';

interface RegionalParts {
  store: Pick<Store, 'notes'>;
  hooks: Hooks;
  interests: InterestBoard;
  crawler: Crawler;
  status: IndexerCommands['status'];
  clock: Clock;
  log(text: string): void;
}

/** Joins the regions to an indexer's searches and its crawl. */
export function startRegions(parts: RegionalParts) {
  const { store, hooks, interests, crawler, status, log } = parts;
  const regions = new Regions({
    table: store.notes('regions'),
    tallies: store.notes('region searches'),
    board: interests,
    clock: parts.clock,
    log,
  });
  hooks.onStop(() => regions.learning.close());
  const steering = new InterestSteering(interests);
  crawler.steer(steering);
  const commands: RegionCommands & ExplainCommands = {
    ...regionCommands(regions, interests),
    explain: ({ url }) => explain(url, { crawler, status, steering, regions }),
  };
  /** No fault in learning reaches the searcher. */
  function hear(search: HeardSearch): void {
    try {
      regions.hear(search);
    } catch (error) {
      log(`Nothing was learnt from a search: ${messageOf(error)}`);
    }
  }
  return { commands, hear };
}
