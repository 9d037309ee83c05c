import type { AbridgedDiff } from '../../../indexer/feeds/passages.ts';
import type { ChangeKind } from '../../../indexer/repository/history.ts';
import type { SearchResults } from '../../../indexer/search/search-index.ts';
import { askDemo, isInDemo } from '../demo-channel.ts';

export interface DemoAddresses {
  site: string;
  hostUrl: string;
  indexerUrl: string;
  searchUrl: string;
}

export interface DemoStep {
  /** Counted from 1. */
  number: number;
  kind: 'dispatch' | 'digest' | 'disposal';
  at: number;
  /** The detector's ID, or what the digest changed. */
  subject: string;
  /** Of a digest, in words. */
  size?: string;
}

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

export interface DemoState extends DemoAddresses {
  root: string;
  /** Those that can be edited. */
  pages: { url: string; title: string }[];
  steps: DemoStep[];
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

const NAMES: (keyof DemoCalls)[] = [
  'demoState',
  'demoSendAgain',
  'demoSource',
  'demoSave',
  'demoSearch',
  'demoHostLink',
];

/** Only the demo's indexer has these, and it only passes them on. */
export function demoCalls(): Partial<DemoCalls> {
  return isInDemo() ? Object.fromEntries(NAMES.map((name) => [name, (args: unknown) => askDemo(name, args)])) : {};
}
