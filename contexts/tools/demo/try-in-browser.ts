import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { abridgeDiff } from '../../indexer/feeds/passages.ts';
import { diffPages, type PageDiff } from '../../indexer/feeds/word-diff.ts';
import type { Revision } from '../../indexer/repository/history.ts';
import type { DemoCalls, Edit } from '../console/calls/demo.ts';
import { control, controlIndexer } from '../control/control-client.ts';
import { type DemoServers, type DemoSetup, SETTLE_MS } from './demo-servers.ts';
import { readSource, writeSource } from './page-source.ts';

const MAX_DIFF_LENGTH = 3000;
const MAX_WORD_LENGTH = 30;

/** What the demo's page in the console can ask for. */
export async function tryInBrowser(servers: DemoServers, { unreadable: _, ...setup }: DemoSetup): Promise<DemoCalls> {
  const { root, stepLog } = servers;
  const { folder } = servers.indexer;
  // Read once, so that a page which an edit takes out of the index can be put back.
  const pages = (await controlIndexer(folder, 'pages', {})).map(({ url, title }) => ({ url, title }));
  // One at a time, so that each is measured alone.
  const turns = new PQueue({ concurrency: 1 });
  let edit: Edit | undefined;

  function checked(url: string): string {
    if (pages.some((page) => page.url === url)) return url;
    throw new Error('That is not a page of the scratch copy. Choose one from the list.');
  }

  async function save(url: string, source: string): Promise<void> {
    const latest = async (): Promise<Revision> => (await controlIndexer(folder, 'revision', { url })).revision;
    const before = { seq: (await latest()).seq, bytes: servers.bytes, step: stepLog.last };
    writeSource(root, url, source);
    const isNoticed = await servers.untilIndexed(async () => (await latest()).seq > before.seq);
    await sleep(SETTLE_MS);
    const { seq, change, texts } = await latest();
    const diff = seq > before.seq && texts ? diffPages(texts.before, texts.after) : undefined;
    edit = {
      number: (edit?.number ?? 0) + 1,
      url,
      change: seq > before.seq ? change : undefined,
      diff: diff && abridgeDiff(diff, { limit: MAX_DIFF_LENGTH }),
      isNoticed,
      digestSize: stepLog.steps.find(({ number, kind }) => number > before.step && kind === 'digest')?.size,
      bytes: servers.bytes - before.bytes,
      word: diff ? longestAddedWord(diff) : '',
    };
  }

  return {
    demoState: async () => ({ ...setup, root, pages, steps: stepLog.steps, bytes: servers.bytes, edit }),
    demoSendAgain: () => turns.add(() => servers.sendDetector(setup)),
    demoSource: async ({ url }) => ({ url, source: readSource(root, checked(url)) }),
    demoSave: ({ url, source }) => turns.add(() => save(checked(url), source)),
    demoSearch: async ({ text }) =>
      text.trim() ? controlIndexer(folder, 'search', { text, limit: 5 }) : { total: 0, results: [] },
    demoHostLink: () => control(servers.host.folder, 'consoleLink', {}),
  };
}

/** A long word is most likely a rare one. */
function longestAddedWord({ title, description, text }: PageDiff): string {
  const added = [...title, ...description, ...text].filter(({ kind }) => kind === 'added');
  const words = added.flatMap((piece) => piece.text.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []);
  const longest = words.reduce((best, word) => (word.length > best.length ? word : best), '');
  return [...longest].slice(0, MAX_WORD_LENGTH).join('');
}
