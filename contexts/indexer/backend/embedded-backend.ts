import type { Hooks } from '../../common/hooks.ts';
import type { Log } from '../../runtime/core/events.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Store } from '../../runtime/store/store.ts';
import type { DataFolder } from '../../server/data-folder.ts';
import { OpenSearchIndex } from '../cluster/opensearch/open-search-index.ts';
import { reindexCommand } from '../cluster/reindex-command.ts';
import { portQueue } from '../intake/digest-queue.ts';
import { catchUp, checkIsFree } from '../search/projection.ts';
import { SqliteSearchIndex } from '../search/sqlite/sqlite-search-index.ts';
import { SqliteFeedStore } from '../sqlite/sqlite-feed-store.ts';
import { SqliteRepository } from '../sqlite/sqlite-repository.ts';
import type { Backend } from './backend.ts';

/** An indexer that has all in its data folder, or all but its search index. */
export async function openEmbedded(
  runtime: Runtime,
  folder: DataFolder,
  hooks: Hooks,
  store: Pick<Store, 'notes'>,
  search?: string,
): Promise<Backend> {
  const repository = new SqliteRepository(folder.file('index.db'));
  hooks.onStop(() => repository.close());
  const log: Log = (text, level) => runtime.events.log(text, level);
  const remote = search === undefined ? undefined : await OpenSearchIndex.open(search, { log });
  const index = remote ?? new SqliteSearchIndex(folder.file('search.db'), { log });
  hooks.onStop(() => index.close());
  // Its worker opens the file. One from a newer version should stop the start like any other.
  await index.position();
  if (remote) await checkIsFree(remote, (await repository.feedHead()).feed);
  const members = (): never => {
    throw new Error('This indexer is no member of a cluster. That takes --database and --search.');
  };
  return {
    repository,
    index,
    feedStore: new SqliteFeedStore(folder.file('feeds.db')),
    digests: portQueue(runtime),
    notes: (topic) => store.notes(topic),
    project: () => catchUp(repository, index, log),
    holds: () => true,
    fellows: () => [],
    async enlist({ feeds, actions }) {
      await feeds.start();
      return { actions, commands: { members, reindex: reindexCommand(repository, remote) }, start() {} };
    },
  };
}
