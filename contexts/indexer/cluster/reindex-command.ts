import type { CommandRun } from '../../common/control-protocol.ts';
import type { Repository } from '../repository/repository.ts';
import type { OpenSearchIndex } from './opensearch/open-search-index.ts';

/** Builds the search index anew, while the old one answers. */
export type ReindexCommand = (args: object, run: CommandRun) => Promise<void>;

export function reindexCommand(repository: Repository, index: OpenSearchIndex): ReindexCommand {
  return async (_args, { progress, signal }) => {
    await index.rebuild(
      repository,
      (done, total) => progress(`Rebuilding: ${Math.floor((100 * done) / (total || 1))}%`),
      signal,
    );
  };
}
