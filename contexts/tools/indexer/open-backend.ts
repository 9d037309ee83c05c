import type { Clock } from '../../common/time/clock.ts';
import type { Backend } from '../../indexer/backend/backend.ts';
import { openEmbedded } from '../../indexer/backend/embedded-backend.ts';
import { clusterJoinedBy } from '../../indexer/cluster/admission.ts';
import { type ClusterOptions, openCluster } from '../../indexer/cluster/cluster-backend.ts';
import { OpenSearchIndex } from '../../indexer/cluster/opensearch/open-search-index.ts';
import { reindexCommand } from '../../indexer/cluster/reindex-command.ts';
import { checkIsFree } from '../../indexer/search/projection.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Store } from '../../runtime/store/store.ts';
import type { DataFolder } from '../../server/data-folder.ts';
import type { Hooks } from '../../server/hooks.ts';

type Choice = Partial<ClusterOptions> & Pick<ClusterOptions, 'leaseMs'>;

export async function openBackend(
  { database, search, leaseMs }: Choice,
  runtime: Runtime,
  folder: DataFolder,
  hooks: Hooks,
  store: Pick<Store, 'notes' | 'id' | 'trust' | 'commit'>,
  clock: Clock,
): Promise<Backend> {
  if (database !== undefined) {
    if (search === undefined)
      throw new Error('--database needs --search: the members of a cluster share their search index too.');
    return openCluster({ database, search, leaseMs }, runtime, hooks, store, clock);
  }
  const joined = clusterJoinedBy(store);
  // On its own it would take the cluster's detectors for strays, and dismiss them.
  if (joined)
    throw new Error(`This data folder is a member of the cluster at ${joined}. Start it with --database and --search.`);
  if (search === undefined) return openEmbedded(runtime, folder, hooks, store, clock);
  return openEmbedded(runtime, folder, hooks, store, clock, async (repository) => {
    const index = await OpenSearchIndex.open(search, { log: (text, level) => runtime.events.log(text, level) });
    hooks.onStop(() => index.close());
    await checkIsFree(index, (await repository.feedHead()).feed);
    return { index, commands: { reindex: reindexCommand(repository, index) } };
  });
}
