import type { Clock } from '../../common/time/clock.ts';
import type { Backend } from '../../indexer/backend/backend.ts';
import { openEmbedded } from '../../indexer/backend/embedded-backend.ts';
import { clusterJoinedBy } from '../../indexer/cluster/admission.ts';
import { openCluster } from '../../indexer/cluster/cluster-backend.ts';
import { OpenSearchIndex } from '../../indexer/cluster/opensearch/open-search-index.ts';
import { reindexCommand } from '../../indexer/cluster/reindex-command.ts';
import { checkIsFree } from '../../indexer/search/projection.ts';
import type { RoleServer } from '../../server/role.ts';

export async function openBackend(server: RoleServer, clock: Clock, leaseMs: number): Promise<Backend> {
  const { runtime, hooks, store } = server;
  const { database, search } = server.options;
  if (database !== undefined) {
    if (search === undefined)
      throw new Error('--database needs --search: the members of a cluster share their search index too.');
    return openCluster({ database, search, leaseMs }, server, clock);
  }
  const joined = clusterJoinedBy(store);
  // On its own it would take the cluster's detectors for strays, and dismiss them.
  if (joined)
    throw new Error(`This data folder is a member of the cluster at ${joined}. Start it with --database and --search.`);
  if (search === undefined) return openEmbedded(server, clock);
  return openEmbedded(server, clock, async (repository) => {
    const index = await OpenSearchIndex.open(search, { log: (text, level) => runtime.events.log(text, level) });
    hooks.onStop(() => index.close());
    await checkIsFree(index, (await repository.feedHead()).feed);
    return { index, commands: { reindex: reindexCommand(repository, index) } };
  });
}
