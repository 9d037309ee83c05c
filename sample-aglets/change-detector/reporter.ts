import { type Aglet, DIGEST_PORT, type Digest, type ObjectPort, type PassProgress, registerClass } from 'aglets';

export type News = Pick<Digest, 'status'> & Partial<Omit<Digest, 'site' | 'epoch' | 'seq' | 'request' | 'progress'>>;

/** Numbers a detector's digests and posts them home, and keeps track of the indexer's `sync` requests. */
export class Reporter {
  progress: PassProgress = { checked: 0, remaining: 0 };
  /** The newest request, the one that the current pass answers, and the newest that has its answer. */
  readonly requests = { received: 0, begun: 0, answered: 0 };
  lastSeq = 0;
  private readonly aglet: Aglet;
  private readonly site: string;
  private readonly epoch: number;

  constructor(aglet: Aglet, site: string, epoch: number) {
    this.aglet = aglet;
    this.site = site;
    this.epoch = epoch;
  }

  /** Whether somebody is waiting for the end of this pass. */
  get isAwaited(): boolean {
    return this.requests.begun > this.requests.answered;
  }

  /** How many digests have not reached the indexer yet. */
  backlog(): Promise<number> {
    return this.port.countUndelivered();
  }

  async post({ changes = [], failures = [], ...news }: News): Promise<void> {
    const { site, epoch, progress, requests } = this;
    const digest = {
      site,
      epoch,
      seq: this.lastSeq + 1,
      request: requests.begun,
      progress,
      changes,
      failures,
      ...news,
    };
    // One that names no page needs no packing, and so gets home even when the site cannot be had.
    const isBare = changes.length + failures.length === 0;
    await this.port.post(isBare ? digest : await this.aglet.getAgletContext().getSite(site).pack(digest));
    this.lastSeq++;
  }

  private get port(): ObjectPort<Digest> {
    const info = this.aglet.getAgletInfo();
    // One that has never left is at home, even if its indexer has another address by now.
    return this.aglet.getAgletContext().getPort(DIGEST_PORT, info.getHopCount() === 0 ? undefined : info.getOrigin());
  }
}
registerClass(Reporter);
