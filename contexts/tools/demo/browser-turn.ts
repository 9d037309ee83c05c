import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { type AbridgedDiff, abridgeDiff } from '../../indexer/feeds/passages.ts';
import { diffPages, type PageDiff } from '../../indexer/feeds/word-diff.ts';
import type { ChangeKind, Revision } from '../../indexer/repository/history.ts';
import type { SearchResults } from '../../indexer/search/search-index.ts';
import { control } from '../cli/control-client.ts';
import type { Step } from './journey.ts';
import { readSource, writeSource } from './page-source.ts';
import { SETTLE_MS, type Setting, type Stage } from './stage.ts';

export interface Edit {
  /** Counted from 1. */
  number: number;
  url: string;
  /** Missing if the page says the same as before. */
  change?: ChangeKind;
  diff?: AbridgedDiff;
  /** Whether the host noticed it without being asked to look. */
  isNoticed: boolean;
  digestSize?: string;
  /** All that crossed between the servers meanwhile. */
  bytes: number;
  /** A word to find it by. */
  word: string;
}

export interface DemoState extends Omit<Setting, 'unreadable'> {
  root: string;
  /** Those that can be edited. */
  pages: { url: string; title: string }[];
  steps: Step[];
  bytes: number;
  edit?: Edit;
}

export type DemoCalls = {
  demoState(args: object): Promise<DemoState>;
  demoSendAgain(args: object): Promise<void>;
  demoSource(args: { url: string }): Promise<{ url: string; source: string }>;
  /** Resolves when the indexer has the edit. */
  demoSave(args: { url: string; source: string }): Promise<void>;
  demoSearch(args: { text: string }): Promise<SearchResults>;
  demoHostLink(args: object): Promise<{ url: string }>;
};

const MAX_DIFF_LENGTH = 3000;
const MAX_WORD_LENGTH = 30;

/** What the demo's page in the console can ask for. */
export async function browserTurn(stage: Stage, { unreadable: _, ...setting }: Setting): Promise<DemoCalls> {
  const { root, journey } = stage;
  const { folder } = stage.indexer;
  // Read once, so that a page which an edit takes out of the index can be put back.
  const pages = (await control(folder, 'pages', {})).map(({ url, title }) => ({ url, title }));
  // One at a time, so that each is measured alone.
  const turns = new PQueue({ concurrency: 1 });
  let edit: Edit | undefined;

  function checked(url: string): string {
    if (pages.some((page) => page.url === url)) return url;
    throw new Error('That is not a page of the scratch copy. Choose one from the list.');
  }

  async function save(url: string, source: string): Promise<void> {
    const latest = async (): Promise<Revision> => (await control(folder, 'revision', { url })).revision;
    const before = { seq: (await latest()).seq, bytes: stage.bytes, step: journey.last };
    writeSource(root, url, source);
    const isNoticed = await stage.untilIndexed(async () => (await latest()).seq > before.seq);
    await sleep(SETTLE_MS);
    const { seq, change, texts } = await latest();
    const diff = seq > before.seq && texts ? diffPages(texts.before, texts.after) : undefined;
    edit = {
      number: (edit?.number ?? 0) + 1,
      url,
      change: seq > before.seq ? change : undefined,
      diff: diff && abridgeDiff(diff, { limit: MAX_DIFF_LENGTH }),
      isNoticed,
      digestSize: journey.steps.find(({ number, kind }) => number > before.step && kind === 'digest')?.size,
      bytes: stage.bytes - before.bytes,
      word: diff ? longestAddedWord(diff) : '',
    };
  }

  return {
    demoState: async () => ({ ...setting, root, pages, steps: journey.steps, bytes: stage.bytes, edit }),
    demoSendAgain: () => turns.add(() => stage.sendDetector(setting)),
    demoSource: async ({ url }) => ({ url, source: readSource(root, checked(url)) }),
    demoSave: ({ url, source }) => turns.add(() => save(checked(url), source)),
    demoSearch: async ({ text }) =>
      text.trim() ? control(folder, 'search', { text, limit: 5 }) : { total: 0, results: [] },
    demoHostLink: () => control(stage.host.folder, 'consoleLink', {}),
  };
}

/** A long word is most likely a rare one. */
function longestAddedWord({ title, description, text }: PageDiff): string {
  const added = [...title, ...description, ...text].filter(({ kind }) => kind === 'added');
  const words = added.flatMap((piece) => piece.text.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []);
  const longest = words.reduce((best, word) => (word.length > best.length ? word : best), '');
  return [...longest].slice(0, MAX_WORD_LENGTH).join('');
}
