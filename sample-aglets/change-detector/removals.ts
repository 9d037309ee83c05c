import { type Aglet, type AgletStorage, type PageChange, type RemovalCause, registerClass } from 'aglets';

/**
 * The removals that the indexer has not confirmed, and so may be holding back.
 * If such a page is withdrawn or excluded after all, that is news, although the page is no longer on record.
 */
export class OpenRemovals {
  /** The last digest that had one, or 0 if none is open. */
  private lastSeq = 0;
  private readonly aglet: Aglet;

  constructor(aglet: Aglet) {
    this.aglet = aglet;
  }

  /** What each was reported as, if it is open. */
  async causesOf(urls: string[]): Promise<(RemovalCause | 'missing' | undefined)[]> {
    return this.lastSeq > 0 && urls.length > 0 ? this.storage.getMany(urls) : [];
  }

  async note(changes: PageChange[], seq: number): Promise<void> {
    const removals = changes.filter((change) => change.change === 'removed');
    if (removals.length === 0) return;
    await this.storage.setMany(removals.map(({ url, cause }) => [url, cause ?? 'missing']));
    this.lastSeq = seq;
  }

  /** The indexer has carried out all removals up to this digest. */
  async close(seq = this.lastSeq): Promise<void> {
    if (this.lastSeq === 0 || seq < this.lastSeq) return;
    await this.storage.clear();
    this.lastSeq = 0;
  }

  private get storage(): AgletStorage<RemovalCause | 'missing'> {
    return this.aglet.getAgletContext().getStorage(`removed by ${this.aglet.getAgletID()}`);
  }
}
registerClass(OpenRemovals);
