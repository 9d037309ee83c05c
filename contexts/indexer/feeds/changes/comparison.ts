import { setImmediate as giveWay } from 'node:timers/promises';
import PQueue from 'p-queue';
import { mainOf } from '../../../sites/structure/main-content.ts';
import { wordingIn } from '../../repository/contents.ts';
import type { ChangeKind, FeedEntry, History, Revision, Wording } from '../../repository/history.ts';
import { hasClosedWords } from '../../search/indexing/quotable.ts';
import { diffPages, type PageDiff } from '../word-diff.ts';
import { remembered, Shelf } from './shelf.ts';

/** One page's entries from `first` to `last`, taken as a single change. */
export interface PageChange {
  url: string;
  change: ChangeKind;
  first: number;
  last: number;
  /** Of several entries: whether the page was not there before them. */
  isNew?: boolean;
}

type Texts = NonNullable<Revision['texts']>;

/** A comparison blocks the server. Past this time it goes by larger pieces than words. */
const COMPARE_MS = 100;

/** However many alerts, webhooks and readers ask at once, other work goes on between any two of them. */
const turns = new PQueue({ concurrency: 1 });
/** They all ask for the same changes, at about the same time. */
const shelfOf = remembered(
  (_history: History) =>
    new Shelf<Comparison | undefined>({
      room: 4_000_000,
      sizeOf: (kept) => 10_000 + (kept?.before.text.length ?? 0) + (kept?.after.text.length ?? 0),
      idleMs: 5000,
    }),
);

export function changeIn({ url, change, seq }: FeedEntry): PageChange {
  return { url, change, first: seq, last: seq };
}

/** A page's words on either side of a change. */
export class Comparison {
  /** Both have the language that the page has now. */
  readonly before: Wording;
  readonly after: Wording;
  /** The page as the change left it, with its structure. Absent if it is compared with its surroundings. */
  readonly page: Wording | undefined;
  /** Not if the page closed any words to quoting, on either side. */
  readonly isQuotable: boolean;
  #diff: PageDiff | undefined;

  private constructor({ before, after }: Texts, language: string | undefined, isWhole: boolean) {
    this.before = { ...(isWhole ? before : mainWordingOf(before)), language };
    this.after = { ...(isWhole ? after : mainWordingOf(after)), language };
    this.isQuotable = ![before, after].some(hasClosedWords);
    this.page = isWhole ? undefined : after;
  }

  /** Of the main content, unless `isWhole`. Undefined for a page that has left the index, and past the retention. */
  static async of(history: History, change: PageChange, isWhole: boolean): Promise<Comparison | undefined> {
    if (change.change === 'removed') return undefined;
    await turns.add(() => giveWay());
    // A page that leaves the index gets a new entry, so nothing is shown of it from then on.
    const [latest] = await history.ofPage(change.url);
    const key = JSON.stringify([latest, change.first, change.last, isWhole]);
    return shelfOf(history).get(key, () => Comparison.#read(history, change, isWhole));
  }

  static async #read(history: History, change: PageChange, isWhole: boolean): Promise<Comparison | undefined> {
    const { url } = change;
    const structured = await textsOf(history, change, (seq) => history.structuredTexts(url, seq));
    // A change that was stored in format 1 has no structure to tell its surroundings by.
    const texts =
      structured ?? (await textsOf(history, change, async (seq) => (await history.revision(url, seq))?.texts));
    const present = texts && (await history.wording(url));
    return texts && present && new Comparison(texts, present.language, isWhole || !structured);
  }

  get diff(): PageDiff {
    this.#diff ??= diffPages(this.before, this.after, COMPARE_MS);
    return this.#diff;
  }
}

async function textsOf(
  history: History,
  { url, first, last }: PageChange,
  textsAt: (seq: number) => Promise<Texts | undefined>,
): Promise<Texts | undefined> {
  const latest = await textsAt(last);
  if (!latest || first === last) return latest;
  // The first of many changes may be past the retention. Then the oldest that is kept stands for it.
  const earlier = (await history.ofPage(url)).filter(({ seq }) => seq >= first && seq < last);
  for (const { seq } of earlier.reverse()) {
    const oldest = await textsAt(seq);
    if (oldest) return { before: oldest.before, after: latest.after };
  }
  return latest;
}

function mainWordingOf(page: Wording): Wording {
  const { text, links } = mainOf({ ...page, structure: page.structure || undefined });
  return { ...wordingIn(page), text, links };
}
