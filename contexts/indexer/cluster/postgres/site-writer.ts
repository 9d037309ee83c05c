import { addToChecksum, type PageFailure, type RemovalCause } from '../../../../lib/digest.ts';
import type { PageContent } from '../../../../lib/services/site.ts';
import type { PackedDigest } from '../../../sites/digests/codec.ts';
import type { Bounds } from '../../repository/blocks.ts';
import { textVersionFor, textVersionOf } from '../../repository/contents.ts';
import type { ChangeKind } from '../../repository/history.ts';
import { judge, type PassEnd, sortOut } from '../../repository/holds.ts';
import { contentFor, hidesInnerCopies } from '../../repository/rules.ts';
import { batchesOf, columnsOf } from './batches.ts';
import { type Copy, CopyBatch } from './copy-batch.ts';
import type { Queries } from './database.ts';
import { PostgresLosses } from './postgres-losses.ts';
import type { Publication } from './publication.ts';
import { countCopies } from './site-reads.ts';

type Leaving = Required<Pick<Copy, 'id' | 'url' | 'isGone' | 'isHeld' | 'isHidden' | 'isWithdrawn' | 'isBlocked'>>;

/** So that no statement runs into its timeout, however large the site. */
const BATCH = 1000;
const SELECT_LEAVING = `
  SELECT id, url, is_gone AS "isGone", is_held AS "isHeld", is_hidden AS "isHidden",
    is_withdrawn AS "isWithdrawn", is_blocked AS "isBlocked" FROM copies WHERE site = $1`;

/**
 * Changes one site's copies, for the length of a transaction that holds the lock on its origin.
 * It does to many pages at once what `SitePages` does to one, and that class gives the reasons.
 */
export class SiteWriter {
  /** The feed entries made through this object. */
  readonly tally: Record<ChangeKind, number> = { added: 0, modified: 0, removed: 0 };
  /** Of the pages that the present detector knows the index to have. */
  checksum: number;
  readonly #tx: Queries;
  readonly #publication: Publication;
  readonly #site: string;
  readonly #losses: PostgresLosses;

  constructor(tx: Queries, publication: Publication, site: string, checksum = 0) {
    this.checksum = checksum;
    this.#tx = tx;
    this.#publication = publication;
    this.#site = site;
    this.#losses = new PostgresLosses(tx, site);
  }

  /** Counts the inventory as reported in this epoch. */
  async inherit(epoch: number): Promise<void> {
    const inherited = await this.#tx.query<{ id: number; url: string; version: string }>(
      "SELECT id, url, version FROM copies WHERE site = $1 AND NOT is_gone AND NOT is_hidden AND version <> ''",
      [this.#site],
    );
    for (const { url, version } of inherited) this.checksum = addToChecksum(this.checksum, url, version);
    for (const batch of batchesOf(inherited, BATCH)) {
      const sql = 'UPDATE copies SET reported_in_epoch = $1, is_held = FALSE WHERE id = ANY($2)';
      await this.#tx.query(sql, [epoch, ...columnsOf(batch, 'id')]);
    }
  }

  /** Takes in all that a digest says of single pages. Missing pages stay until `settleRemovals`. */
  async record(packed: PackedDigest, { isCeded, isBlocked }: Bounds): Promise<void> {
    const { changes, failures, epoch } = packed.digest;
    let excluded = 0;
    await this.#inBatches(changes, (batch, page) => {
      const { url } = page;
      const [copy, others] = [this.#ownIn(batch, url), this.#othersIn(batch, url)];
      if (copy?.reportedInEpoch === epoch && !copy.isGone) {
        this.checksum = addToChecksum(this.checksum, url, copy.version, -1);
      }
      if (page.change !== 'removed') {
        this.checksum = addToChecksum(this.checksum, url, page.version);
        const known = copy ?? {
          url,
          site: this.#site,
          isCeded: isCeded?.(url) ?? false,
          isBlocked: isBlocked(url),
          bytes: 0,
        };
        batch.replace(url, [...others, { ...known, ...reported(page.version, contentFor(packed, page), epoch, copy) }]);
      } else if (copy) {
        batch.replace(url, afterRemoval(copy, others, page.cause));
        if (page.cause === 'excluded') excluded++;
      }
    });
    await this.#losses.excuse(excluded);
    await this.#replaceFailures([...changes, ...failures], failures);
    await this.#edit(failures, (_, copy) => (copy?.isHeld && !copy.isGone ? { ...copy, isHeld: false } : copy));
    await this.#markUnfit(packed.unfit ?? []);
  }

  /** Shows or withholds each copy, now that the sites within this one, or their hosts, have changed. */
  async cede(isCeded: ((url: string) => boolean) | undefined): Promise<void> {
    const copies = await this.#tx.query<{ url: string; wasCeded: boolean }>(
      `SELECT url, is_ceded AS "wasCeded" FROM copies WHERE site = $1${isCeded ? '' : ' AND is_ceded'} ORDER BY url`,
      [this.#site],
    );
    const crossing = copies.filter(({ url, wasCeded }) => wasCeded !== (isCeded?.(url) ?? false));
    await this.#edit(crossing, ({ wasCeded }, copy) => copy && { ...copy, isCeded: !wasCeded });
  }

  /** Hides or shows all sites' copies of this site's pages, now that the operator's blocks have changed. */
  async block(isBlocked: (url: string) => boolean): Promise<void> {
    const sql = 'SELECT url, is_blocked AS was FROM copies WHERE site = $1 ORDER BY url';
    const copies = await this.#tx.query<{ url: string; was: boolean }>(sql, [this.#site]);
    await this.#inBatches(
      copies.filter(({ url, was }) => was !== isBlocked(url)),
      (batch, { url, was }) =>
        batch.replace(
          url,
          batch.copiesOf(url).map((copy) => ({ ...copy, isBlocked: !was })),
        ),
    );
  }

  async forgetFailures(): Promise<void> {
    await this.#tx.query('DELETE FROM failures WHERE site = $1', [this.#site]);
  }

  /** Removes, or else holds, the pages that are gone and those not reported since `oldestEpochKept` began. */
  async settleRemovals({ oldestEpochKept, rules, ...pass }: PassEnd): Promise<void> {
    const leaving = await this.#tx.query<Leaving>(
      `${SELECT_LEAVING} AND is_gone UNION ${SELECT_LEAVING} AND is_held
       UNION ${SELECT_LEAVING} AND reported_in_epoch < $2
         AND NOT EXISTS (SELECT FROM failures WHERE failures.url = copies.url AND failures.site = copies.site OFFSET 0)
       ORDER BY url`,
      [this.#site, oldestEpochKept],
    );
    const { unwanted, alreadyHeld, fresh } = sortOut(leaving, rules);
    await this.#drop(unwanted);
    await this.#losses.excuse(unwanted.length);
    if (fresh.length === 0) return;
    const pages = await countCopies(this.#tx, this.#site);
    const past = await this.#losses.recall(pass.now, pages);
    const { held, lost } = judge(fresh, { ...pass, ...past, site: this.#site, pages, held: alreadyHeld });
    await this.#edit(held, (_, copy) => copy && { ...copy, isHeld: true });
    if (alreadyHeld.length === 0 && held.length > 0) await this.#losses.beginHold(pass.now);
    await this.#remove(lost);
    await this.#losses.note(lost, pass.now, pages);
  }

  async removeAll(): Promise<void> {
    await this.#drop(await this.#tx.query<Leaving>(`${SELECT_LEAVING} ORDER BY url`, [this.#site]));
    await this.#losses.forget();
  }

  async removeHeld(): Promise<void> {
    const held = await this.#tx.query<Leaving>(`${SELECT_LEAVING} AND is_held ORDER BY url`, [this.#site]);
    await this.#remove(held);
    await this.#losses.forget();
  }

  /** Leaves the pages to the outer sites. */
  #drop(leaving: Leaving[]): Promise<void> {
    return this.#edit(leaving, () => undefined);
  }

  /** A page that is gone hides the outer sites' copies too. */
  #remove(leaving: Leaving[]): Promise<void> {
    return this.#inBatches(leaving, (batch, { url, isGone }) => {
      const hide = (copy: Copy): Copy => (isGone && copy.site < this.#site ? { ...copy, isHidden: true } : copy);
      batch.replace(url, this.#othersIn(batch, url).map(hide));
    });
  }

  /** Forgets why these pages could not be read, and notes the new reasons, of which a URL's last counts. */
  async #replaceFailures(pages: { url: string }[], failures: PageFailure[]): Promise<void> {
    if (pages.length === 0) return;
    const reasons = new Map(failures.map(({ url, reason }) => [url, reason]));
    await this.#tx.query(
      `WITH forgotten AS (DELETE FROM failures WHERE site = $1 AND url = ANY($2))
       INSERT INTO failures SELECT $1, * FROM unnest($3::text[], $4::text[])`,
      [this.#site, ...columnsOf(pages, 'url'), [...reasons.keys()], [...reasons.values()]],
    );
  }

  /** The feed is not told, since the text stays as it is. */
  async #markUnfit(urls: string[]): Promise<void> {
    for (const some of batchesOf(urls, BATCH)) {
      const batch = await CopyBatch.load(this.#tx, some);
      await batch.withContents(
        some.flatMap((url) => this.#ownIn(batch, url) ?? []),
        (copy) => [copy],
        (copy, contentOf) => {
          const unfit = { ...copy, version: '', textVersion: textVersionOf(contentOf(copy)) };
          batch.replace(copy.url, [...this.#othersIn(batch, copy.url), unfit]);
        },
      );
      await batch.save();
    }
  }

  /** For each page in turn, puts what `edit` returns in place of this site's copy. */
  #edit<Page extends { url: string }>(
    pages: Page[],
    edit: (page: Page, copy: Copy | undefined) => Copy | undefined,
  ): Promise<void> {
    return this.#inBatches(pages, (batch, page) => {
      const edited = edit(page, this.#ownIn(batch, page.url));
      batch.replace(page.url, this.#othersIn(batch, page.url).concat(edited ?? []));
    });
  }

  async #inBatches<Page extends { url: string }>(
    pages: Page[],
    edit: (batch: CopyBatch, page: Page) => void,
  ): Promise<void> {
    for (const some of batchesOf(pages, BATCH)) {
      const urls = some.map(({ url }) => url);
      const batch = await CopyBatch.load(this.#tx, urls);
      for (const page of some) edit(batch, page);
      for (const change of await batch.save()) {
        this.#publication.addEntry(this.#site, change);
        if (change.change !== 'refreshed') this.tally[change.change]++;
      }
    }
  }

  #ownIn(batch: CopyBatch, url: string): Copy | undefined {
    return batch.copiesOf(url).find(({ site }) => site === this.#site);
  }

  #othersIn(batch: CopyBatch, url: string): Copy[] {
    return batch.copiesOf(url).filter(({ site }) => site !== this.#site);
  }
}

/** All copies of a URL, once one site has reported its removal. */
function afterRemoval(own: Copy, others: Copy[], cause: RemovalCause | undefined): Copy[] {
  if (!cause) return [...others, { ...own, isGone: true }];
  const hide = (copy: Copy): Copy =>
    copy.site < own.site || hidesInnerCopies(cause, own.isCeded) ? { ...copy, isHidden: true } : copy;
  const kept = cause === 'excluded' ? [] : [{ ...own, isGone: true, isHidden: true, isWithdrawn: true }];
  return [...others.map(hide), ...kept];
}

/** The page exists, which cancels any removal. */
function reported(
  version: string,
  content: PageContent,
  reportedInEpoch: number,
  earlier: Copy | undefined,
): Omit<Copy, 'url' | 'site' | 'isCeded' | 'isBlocked' | 'bytes'> {
  return {
    version,
    textVersion: textVersionFor(version, content),
    reportedInEpoch,
    isGone: false,
    isHeld: false,
    isHidden: false,
    isWithdrawn: false,
    ...(earlier?.version !== version && { content }),
  };
}
