import {
  type Aglet,
  type Contract,
  DIGEST_PORT,
  type Digest,
  type ObjectPort,
  type PassProgress,
  registerClass,
  type WatchOrders,
} from 'aglets';
import { Lag } from './lag.ts';
import type { Finding, PageRecord } from './record.ts';

type News = Pick<Digest, 'status'> & Partial<Omit<Digest, 'site' | 'epoch' | 'seq' | 'request' | 'progress'>>;

/** With this many of its own digests of pages on their way, it lets changes pile up on the site, and not in the outbox. */
const MAX_OWN_BACKLOG = 4;
/** The same for the digests of all its owner's detectors here. Busy ones must not silence the rest. */
const MAX_BACKLOG = { reading: 64, heartbeats: 512 };
/** At home no link is to be spared. */
const FACTOR_AT_HOME = 16;

/** Tells the indexer what a detector finds and how it is getting on, in numbered digests. */
export class Reporter {
  contract?: Contract;
  progress: PassProgress = { checked: 0, remaining: 0 };
  /** The indexer's `sync` requests: the newest, the one that the current pass answers, and the newest with an answer. */
  readonly requests = { received: 0, begun: 0, answered: 0 };
  readonly lag = new Lag();
  /** Why the last pass failed, if it did. */
  lastError?: string;
  /** Whether the indexer is owed a `done`. A pass that nobody asked for, and that finds nothing, says nothing. */
  private owesReport = true;
  private lastSeq = 0;
  /** At most so many of its digests of pages are on their way. The host counts only those of all its owner's aglets. */
  private ownBacklog = 0;
  private readonly aglet: Aglet;
  private readonly orders: WatchOrders;
  private readonly record: PageRecord;

  constructor(aglet: Aglet, orders: WatchOrders, record: PageRecord) {
    this.aglet = aglet;
    this.orders = orders;
    this.record = record;
  }

  /** Whether somebody is waiting for the end of this pass. */
  get isAwaited(): boolean {
    return this.requests.begun > this.requests.answered;
  }

  async isCongested(work: keyof typeof MAX_BACKLOG): Promise<boolean> {
    const backlog = await this.port.countUndelivered();
    this.ownBacklog = Math.min(this.ownBacklog, backlog);
    const maxOwn = MAX_OWN_BACKLOG * (this.orders.isCrawl ? FACTOR_AT_HOME : 1);
    return backlog >= MAX_BACKLOG[work] || (work === 'reading' && this.ownBacklog >= maxOwn);
  }

  /** Posts what is news, and brings the record up to date. `end` comes with a pass's last findings. */
  async report(findings: Finding[], end?: { isWhole: boolean }): Promise<void> {
    const changes = findings.flatMap(({ change }) => change ?? []);
    const failures = findings.flatMap(({ failure }) => failure ?? []);
    const hasNews = changes.length + failures.length > 0;
    if (end) {
      const checksum = this.record.checksumAfter(findings);
      if (hasNews || this.owesReport || this.isAwaited)
        await this.post({ status: 'done', changes, failures, ...end, ageMs: this.lag.ms, checksum });
      else if (this.lag.isToldBehind) await this.beat();
      else await this.admitLag();
      this.requests.answered = this.requests.begun;
    } else if (hasNews) await this.post({ status: 'looking', changes, failures });
    this.owesReport = !end && (hasNews || this.owesReport);
    await this.record.update(findings);
    await this.record.removals.note(changes, this.lastSeq);
  }

  /** A lasting fault is reported once, and to whoever asks. */
  async reportFailure(error: string): Promise<void> {
    const isNews = error !== this.lastError || this.isAwaited;
    this.owesReport = true;
    this.lastError = error;
    this.requests.answered = this.requests.begun;
    if (isNews) await this.post({ status: 'failed', error });
  }

  async renewContract(contract: Contract | undefined): Promise<void> {
    if (JSON.stringify(contract) === JSON.stringify(this.contract)) return;
    this.contract = contract;
    await this.post({ status: 'alive', error: this.lastError, contract });
  }

  async beat(): Promise<void> {
    this.scheduleBeat();
    // First, or a busy host's slow answer would pass for lag until the next heartbeat.
    const ageMs = this.lag.ms;
    if (await this.isCongested('heartbeats')) return;
    await this.post({ status: 'alive', error: this.lastError, ageMs, checksum: this.record.checksum });
  }

  /** On a live site the indexer takes silence to mean that it has everything. */
  async admitLag(): Promise<void> {
    if (this.contract?.isLive && this.lag.isBehind && !this.lag.isToldBehind) await this.beat();
  }

  /**
   * The host's outbox carries it to the indexer, where contexts/indexer/intake/intake.ts takes it from the port.
   * Any digest will do as a heartbeat.
   */
  async post({ changes = [], failures = [], ...news }: News): Promise<void> {
    const { site, epoch } = this.orders;
    const { progress, requests, lastSeq } = this;
    const digest = { site, epoch, seq: lastSeq + 1, request: requests.begun, progress, changes, failures, ...news };
    // One that names no page needs no packing, and so gets home even when the site cannot be had.
    const isBare = changes.length + failures.length === 0;
    await this.port.post(isBare ? digest : await this.aglet.getAgletContext().getSite(site).pack(digest));
    this.lastSeq++;
    if (!isBare) this.ownBacklog++;
    if (news.ageMs !== undefined) this.lag.noteTold(news.ageMs, this.contract?.isLive);
    this.scheduleBeat();
  }

  private scheduleBeat(): void {
    if (this.contract) this.aglet.getAgletContext().setAlarm('beat', this.contract.heartbeatMs);
  }

  private get port(): ObjectPort<Digest> {
    const info = this.aglet.getAgletInfo();
    // One that has never left is at home, even if its indexer has another address by now.
    return this.aglet.getAgletContext().getPort(DIGEST_PORT, info.getHopCount() === 0 ? undefined : info.getOrigin());
  }
}
registerClass(Reporter);
