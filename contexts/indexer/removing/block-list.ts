import { isDeepStrictEqual } from 'node:util';
import { grouped } from '../../common/figures.ts';
import { shellWord } from '../../common/shell-word.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { Notebook } from '../../runtime/store/tables/notes.ts';
import type { Intake } from '../intake/intake.ts';
import { type Block, blockedBy, rootOf } from '../repository/blocks.ts';
import type { Repository } from '../repository/repository.ts';
import type { SiteFilter } from '../watches.ts';
import { asFolder, meantAmong } from './pasted-url.ts';

export interface BlockRequest {
  url: string;
  isFolder: boolean;
  /** Whether to lift the block instead. */
  isUndo: boolean;
}

export interface BlockReport extends Pick<Block, 'url' | 'isFolder'> {
  /** How many pages have left the index, or are back in it. */
  pages: number;
  /** For a page: how many that are still there lie under its URL, or differ only in their query. */
  relatives?: number;
}

const MAX_BLOCKS = 10_000;

/** What the operator has removed. It is kept outside the repository, so that it outlives the loss of that. */
export class BlockList {
  /** By `rootOf`. An empty list stays, to overrule a repository that returns from a backup. */
  readonly #lists: Notebook<Block[]>;
  readonly #repository: Repository;
  readonly #intake: Intake;
  readonly #clock: Clock;

  constructor(lists: Notebook<Block[]>, repository: Repository, intake: Intake, clock: Clock) {
    this.#lists = lists;
    this.#repository = repository;
    this.#intake = intake;
    this.#clock = clock;
  }

  /** Newest first. */
  all(): Block[] {
    return this.#lists
      .all()
      .flatMap(([, blocks]) => blocks)
      .sort((one, other) => other.at.localeCompare(one.at));
  }

  /** Why this page is kept out, if it is. */
  reasonFor(url: string): string | undefined {
    const block = this.#lists.get(rootOf(url))?.find((each) => blockedBy([each])(url));
    if (!block) return undefined;
    const what = block.isFolder ? `the folder ${block.url}` : 'it';
    return `the indexer's operator has removed ${what}. To undo that, run: ${undoCommand(block)}`;
  }

  /** Resolves when search shows the change, or to nothing if the URL matches nothing. It may be repeated. */
  change(request: BlockRequest): Promise<BlockReport | undefined> {
    return this.#intake.change(() => (request.isUndo ? this.#lift(request) : this.#add(request)));
  }

  /** Gives the repository the blocks of these origins, where it has others. */
  async reconcile(concerns: SiteFilter): Promise<void> {
    for (const [root, blocks] of this.#lists.all().filter(([root]) => concerns(root))) {
      if (isDeepStrictEqual(await this.#repository.blocks(root), blocks)) continue;
      // Search can tell that the feed has gone back only until the feed grows again.
      await this.#intake.change(async () => {});
      await this.#intake.change(() => this.#repository.setBlocks(root, this.#lists.get(root) ?? []));
    }
  }

  async #add({ url: pasted, isFolder }: BlockRequest): Promise<BlockReport | undefined> {
    const root = rootOf(pasted);
    const blocks = this.#lists.get(root) ?? [];
    const stored = await this.#repository.urlsUnder(root);
    const url = isFolder ? asFolder(pasted) : meantAmong(pasted, stored);
    if (!url || !stored.some(blockedBy([{ url, isFolder }]))) return undefined;
    const isNew = !blocks.some((block) => block.url === url && block.isFolder === isFolder);
    if (isNew && blocks.length >= MAX_BLOCKS) {
      throw new Error(
        `${grouped(MAX_BLOCKS)} removals are in force at ${root}. Undo some, or watch it with --exclude.`,
      );
    }
    const next = isNew ? [...blocks, { url, isFolder, at: new Date(this.#clock.now()).toISOString() }] : blocks;
    const { removed } = await this.#store(root, next);
    const isBlocked = blockedBy(next);
    const isRelative = (other: string): boolean => other.startsWith(url.endsWith('/') ? url : `${url}?`);
    const relatives = stored.filter((other) => isRelative(other) && !isBlocked(other)).length;
    return { url, isFolder, pages: removed, ...(relatives > 0 && { relatives }) };
  }

  async #lift({ url: pasted, isFolder }: BlockRequest): Promise<BlockReport | undefined> {
    const root = rootOf(pasted);
    const blocks = this.#lists.get(root) ?? [];
    const urls = blocks.map(({ url }) => url);
    const url = meantAmong(isFolder ? asFolder(pasted) : pasted, urls);
    const named = blocks.filter((block) => block.url === url);
    const lifted = named.find((block) => block.isFolder === isFolder) ?? named[0];
    const others = blocks.filter((block) => block !== lifted);
    const around = !lifted && others.find((block) => block.isFolder && blockedBy([block])(pasted));
    if (around) throw new Error(`${pasted} was removed with its folder. To undo that, run: ${undoCommand(around)}`);
    if (!lifted) return undefined;
    const { added } = await this.#store(root, others);
    return { url: lifted.url, isFolder: lifted.isFolder, pages: added };
  }

  async #store(root: string, blocks: Block[]): ReturnType<Repository['setBlocks']> {
    await this.#lists.set(root, blocks);
    return this.#repository.setBlocks(root, blocks);
  }
}

function undoCommand({ url, isFolder }: Block): string {
  return `aglets remove --undo${isFolder ? ' --folder' : ''} ${shellWord(url)}`;
}
