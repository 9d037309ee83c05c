import type { PageContent } from '../../../../lib/services/site.ts';
import { type ContentRow, toContent, toRow } from '../../repository/contents.ts';
import type { RowKind } from '../../repository/history.ts';
import { changeBetween } from '../../repository/rules.ts';
import { makeUndo, type Undo } from '../../repository/undos.ts';
import { batchesOf, columnsOf } from './batches.ts';
import type { Queries } from './database.ts';

/** A row of `copies`. */
export interface Copy {
  /** Absent until it is saved. */
  readonly id?: number;
  readonly url: string;
  readonly site: string;
  readonly version: string;
  readonly textVersion: string;
  readonly reportedInEpoch: number;
  readonly isGone: boolean;
  readonly isHeld: boolean;
  readonly isHidden: boolean;
  readonly isCeded: boolean;
  readonly isWithdrawn: boolean;
  readonly isBlocked: boolean;
  /** The size of the content that is saved. */
  readonly bytes: number;
  /** Content that is yet to be saved. */
  readonly content?: PageContent;
}

/** A change to what a URL shows. */
export interface PageChange {
  url: string;
  change: RowKind;
  undo?: Undo;
}

/** Of saved content, in memory at once. A small digest can replace many large pages. */
const MAX_LOADED_BYTES = 16_000_000;
/** Comparing texts takes time, and the server ends a transaction that is silent for long. */
const MAX_LOADED_PAGES = 200;
const FLAGS = ['isGone', 'isHeld', 'isHidden', 'isCeded', 'isWithdrawn', 'isBlocked'] as const;
const STATE = ['version', 'textVersion', 'reportedInEpoch', ...FLAGS] as const;
const STATE_COLUMNS =
  'version, text_version, reported_in_epoch, is_gone, is_held, is_hidden, is_ceded, is_withdrawn, is_blocked';
const STATE_ARRAYS = `$1::text[], $2::text[], $3::bigint[], ${FLAGS.map((_, index) => `$${index + 4}::bool[]`)}`;

/**
 * All sites' copies of some URLs: read with one statement, edited one by one in memory, and saved with a few more.
 * The transaction must hold the lock on their origin.
 */
export class CopyBatch {
  readonly #tx: Queries;
  readonly #loaded: Set<Copy>;
  readonly #byUrl: Map<string, Copy[]>;
  readonly #changes: PageChange[] = [];
  readonly #modifications: { entry: PageChange; before: Copy; after: Copy }[] = [];

  private constructor(tx: Queries, copies: Copy[]) {
    this.#tx = tx;
    this.#loaded = new Set(copies);
    this.#byUrl = new Map();
    for (const copy of copies) this.#byUrl.set(copy.url, [...this.copiesOf(copy.url), copy]);
  }

  static async load(tx: Queries, urls: string[]): Promise<CopyBatch> {
    const copies = await tx.query<Copy>(
      `SELECT id, url, site, version, text_version AS "textVersion", reported_in_epoch AS "reportedInEpoch",
         is_gone AS "isGone", is_held AS "isHeld", is_hidden AS "isHidden", is_ceded AS "isCeded",
         is_withdrawn AS "isWithdrawn", is_blocked AS "isBlocked",
         (SELECT octet_length(title) + octet_length(description) + octet_length(text) + octet_length(links)
            + coalesce(octet_length(html), 0) FROM contents WHERE contents.id = copy.id) AS bytes
       FROM unnest($1::text[]) AS wanted, LATERAL (SELECT * FROM copies WHERE url = wanted OFFSET 0) AS copy`,
      [[...new Set(urls)]],
    );
    return new CopyBatch(tx, copies);
  }

  copiesOf(url: string): Copy[] {
    return this.#byUrl.get(url) ?? [];
  }

  /** Puts these in place of all copies of the URL, and notes what that does to the page that is shown. */
  replace(url: string, copies: Copy[]): void {
    const before = shownAmong(this.copiesOf(url));
    const after = shownAmong(copies);
    this.#byUrl.set(url, copies);
    const change = changeBetween(before?.textVersion, after?.textVersion);
    if (!change) return;
    const entry = { url, change };
    this.#changes.push(entry);
    if (before && after && change === 'modified') this.#modifications.push({ entry, before, after });
  }

  /** Returns the changes for the feed, in order. */
  async save(): Promise<PageChange[]> {
    await this.#makeUndos();
    const copies = [...this.#byUrl.values()].flat();
    const kept = new Set(copies.map(({ id }) => id));
    const edited = copies.filter((copy) => !this.#loaded.has(copy));
    const updated = edited.filter(({ id }) => id !== undefined);
    await this.#delete([...this.#loaded].filter(({ id }) => !kept.has(id)));
    await this.#update(updated);
    const inserted = await this.#insert(edited.filter(({ id }) => id === undefined));
    await this.#saveContents([...updated, ...inserted]);
    return this.#changes;
  }

  /** Calls `use` for each item, with a way to get the content of the copies that it needs. */
  async withContents<Item>(
    items: Item[],
    needs: (item: Item) => Copy[],
    use: (item: Item, contentOf: (copy: Copy) => PageContent) => void,
  ): Promise<void> {
    const toLoad = (item: Item): Copy[] => needs(item).filter(({ content }) => !content);
    const bytesFor = (item: Item): number => toLoad(item).reduce((sum, { bytes }) => sum + bytes, 0);
    const weigh = (item: Item): number => Math.max(bytesFor(item), MAX_LOADED_BYTES / MAX_LOADED_PAGES);
    for (const batch of batchesOf(items, MAX_LOADED_BYTES, weigh)) {
      const sql = 'SELECT * FROM contents WHERE id = ANY($1)';
      const rows = await this.#tx.query<ContentRow & { id: number }>(sql, columnsOf(batch.flatMap(toLoad), 'id'));
      const saved = new Map<unknown, PageContent>(rows.map((row) => [row.id, toContent(row)]));
      for (const item of batch) use(item, ({ id, content }) => content ?? (saved.get(id) as PageContent));
    }
  }

  /** While the earlier contents are still there. */
  #makeUndos(): Promise<void> {
    return this.withContents(
      this.#modifications,
      ({ before, after }) => [before, after],
      ({ entry, before, after }, contentOf) => {
        entry.undo = makeUndo(contentOf(before), contentOf(after));
      },
    );
  }

  async #delete(copies: Copy[]): Promise<void> {
    if (copies.length > 0) await this.#tx.query('DELETE FROM copies WHERE id = ANY($1)', columnsOf(copies, 'id'));
  }

  async #update(copies: Copy[]): Promise<void> {
    if (copies.length === 0) return;
    await this.#tx.query(
      `UPDATE copies SET (${STATE_COLUMNS}) = (${STATE_COLUMNS.replace(/\w+/g, 'edited.$&')})
       FROM unnest(${STATE_ARRAYS}, $10::bigint[]) AS edited (${STATE_COLUMNS}, id) WHERE copies.id = edited.id`,
      columnsOf(copies, ...STATE, 'id'),
    );
  }

  /** Returns them with their ids. They are all of one site. */
  async #insert(copies: Copy[]): Promise<Copy[]> {
    if (copies.length === 0) return [];
    const rows = await this.#tx.query<{ id: number; url: string }>(
      `INSERT INTO copies (${STATE_COLUMNS}, url, site)
       SELECT * FROM unnest(${STATE_ARRAYS}, $10::text[], $11::text[]) RETURNING id, url`,
      columnsOf(copies, ...STATE, 'url', 'site'),
    );
    const ids = new Map(rows.map(({ id, url }) => [url, id]));
    return copies.map((copy) => ({ ...copy, id: ids.get(copy.url) }));
  }

  async #saveContents(copies: Copy[]): Promise<void> {
    const rows = copies.flatMap(({ id, content }) => (content ? { id, ...toRow(content) } : []));
    if (rows.length === 0) return;
    await this.#tx.query(
      `INSERT INTO contents
       SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::bool[])
       ON CONFLICT (id) DO UPDATE SET title = excluded.title, description = excluded.description, text = excluded.text,
         links = excluded.links, html = excluded.html, snippet_rules = excluded.snippet_rules,
         is_fallback = excluded.is_fallback`,
      columnsOf(rows, 'id', 'title', 'description', 'text', 'links', 'html', 'snippet_rules', 'is_fallback'),
    );
  }
}

/** As the view `pages` has it. */
function shownAmong(copies: Copy[]): Copy | undefined {
  const visible = copies.filter(({ isHidden, isCeded, isBlocked }) => !isHidden && !isCeded && !isBlocked);
  return visible.find(({ site }) => !visible.some((rival) => rival.site > site));
}
