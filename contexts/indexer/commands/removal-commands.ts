import { shellWord } from '../../common/shell-word.ts';
import type { SiteActions } from '../actions/site-actions.ts';
import type { BlockList, BlockReport } from '../removing/block-list.ts';
import { atKnownOrigins, parsePastedUrl } from '../removing/pasted-url.ts';
import { type Block, rootOf } from '../repository/blocks.ts';
import type { WatchCopies } from '../watch-copies.ts';

export type RemovalCommands = ReturnType<typeof removalCommands>;

export function removalCommands(blocks: BlockList, watchCopies: WatchCopies, actions: SiteActions) {
  return {
    removed: async (_args: object): Promise<Block[]> => blocks.all(),

    /** `url` is as a person has pasted it. */
    async remove(args: { url: string; isFolder?: boolean; isUndo?: boolean }): Promise<BlockReport> {
      const { url: text, isFolder = false, isUndo = false } = args;
      const pasted = parsePastedUrl(text);
      const known = [...watchCopies.indexedSites(), ...blocks.all().map(({ url }) => url)];
      const urls = atKnownOrigins(pasted, [...new Set(known.map(rootOf))]);
      for (const url of urls) {
        const report = await actions.block({ site: rootOf(url), url, isFolder, isUndo });
        if (report) return report;
      }
      const [url] = urls;
      if (isUndo) throw new Error(`${url ?? pasted} has not been removed. To see what has: aglets remove --list`);
      if (!url) throw new Error(`${pasted} is on no site that this indexer has. To see those: aglets status`);
      throw new Error(
        isFolder
          ? `The index has no page in the folder ${url}, so nothing was removed. To see its pages: aglets pages`
          : `The index has no page ${url}, so nothing was removed. For all pages in a folder, add --folder. ` +
              `To see why it is not indexed: aglets status ${shellWord(url)}`,
      );
    },
  };
}
