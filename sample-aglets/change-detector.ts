import {
  type DetectorMessages,
  FutureReply,
  MachineAglet,
  type MachineDefinition,
  type Message,
  MessageProtection,
  Protections,
  type Queries,
  type Site,
  type SyncReply,
  type WatchOrders,
  type WatchRules,
} from 'aglets';
import { BATCH, inParts } from './change-detector/batch.ts';
import { examine } from './change-detector/examine.ts';
import { type Extracted, extracting, type SelectedPage } from './change-detector/extraction.ts';
import { type Finding, PageRecord } from './change-detector/record.ts';
import { Reporter } from './change-detector/reporter.ts';
import { agreeContract, PAUSE_MS, surveyInterval } from './change-detector/timing.ts';
import { type Batch, isWholeWalk, Walk } from './change-detector/walk.ts';

export type { Extracted, SelectedPage } from './change-detector/extraction.ts';

type State =
  | 'travelling'
  | 'inheriting'
  | 'greeting'
  | 'waiting'
  | 'surveying'
  | 'stalled'
  | 'reading'
  | 'fetching'
  | 'pausing'
  | 'failing'
  | 'givingUp';
/** The first line comes from entry actions, the second from the host or itself, and the rest from the indexer. */
type Event =
  | ('survey' | 'read' | 'more' | 'congested' | 'pending' | 'finished')
  | ('tick' | 'cron' | 'edited' | 'beat' | 'surveyed')
  | keyof DetectorMessages;

/** How long it relies on being told that a crawl has fetched more. */
const FETCHING_MS = 60_000;
/** How long a step waits for a host that polls. After that it listens, so as not to hold up an announced edit. */
const POLL_WAIT_MS = 250;

/**
 * Lives on a web host, or at home for a crawl, and tells its indexer which pages were added, modified or removed.
 *
 * Each step commits its posts, its record of what was reported and its cursor together,
 * so after a crash it neither repeats a change nor misses one.
 *
 * To report content of your own making, extend it with `select` and `extract`. It is the module `aglets/detector`.
 */
export class ChangeDetector extends MachineAglet<State, Event> {
  /** What the host is to find on each page, for `extract`. */
  select?: Queries;
  orders!: WatchOrders;
  reporter!: Reporter;
  record = new PageRecord(this);
  /** How far it has read in the host's list of URLs that may have changed. */
  cursor = '';
  /** A survey looks at every page. Without one, a pass reads only what the host has noticed by itself. */
  due = { survey: false, read: false };
  /** When this pass's survey began, if it has one. */
  surveyedAt?: number;
  /** Passes that have failed in a row. */
  failures = 0;
  pauseMs = PAUSE_MS.least;
  /** It stays behind at a restart, and the survey then begins again. */
  #survey?: FutureReply<void>;
  /** It is dropped when what it has read ahead may grow stale: in a pause, and between passes. */
  #walk?: Walk;
  /** A restart ends the listening, and edits are missed until the next survey. */
  #isListening = false;

  /**
   * What the indexer is to have of a page, or nothing to leave the page out. It is called whenever the page may have
   * changed, and only a result that differs from the last is reported. If it throws, the site's status names the page.
   */
  extract?(page: SelectedPage): Extracted;

  override onCreation(orders: WatchOrders): void {
    this.orders = orders;
    this.reporter = new Reporter(this, orders, this.record);
    const owner = this.getAgletInfo().getAuthorityName();
    this.setProtections(new Protections([new MessageProtection(owner, '*')]));
  }

  /** The site may have changed while its server was down. A crawl costs the site requests, so it only goes on. */
  override async onActivation(): Promise<void> {
    if (this.reporter.contract || ['fetching', 'stalled'].includes(this.getState()))
      await this.getProxy().sendOnewayMessage(this.orders.isCrawl || this.getState() === 'stalled' ? 'edited' : 'tick');
  }

  override async onDisposing(): Promise<void> {
    await this.record.clear();
  }

  define(): MachineDefinition<State, Event> {
    const ask = (what: 'survey' | 'read') => (): void => {
      this.due[what] = true;
    };
    // During a pass these only ask for another, since it may be past the page in question.
    const requests = {
      tick: { action: ask('survey') },
      cron: { action: ask('survey') },
      edited: { action: ask('read') },
      sync: { action: (message: Message) => this.noteRequest(message.getArg<number>()) },
    };
    // Each transition costs a checkpoint, so a pass that can begin at once does.
    const survey = { action: () => this.beginPass({ survey: false, read: false }), to: 'surveying' } as const;
    const read = { action: () => this.beginPass({ ...this.due, read: false }), to: 'reading' } as const;
    return {
      initial: 'travelling',
      states: {
        travelling: {
          at: () => this.orders.host,
          next: [{ guard: () => Boolean(this.orders.inventory), to: 'inheriting' }, 'greeting'],
          onFailure: 'givingUp',
        },
        inheriting: {
          entry: () => this.inherit(),
          on: { more: 'inheriting', finished: 'greeting' },
          onFailure: 'givingUp',
        },
        greeting: { entry: () => this.greet(), on: { survey }, next: 'waiting', onFailure: 'givingUp' },
        waiting: {
          entry: () => this.passThatIsDue(),
          on: {
            survey,
            read,
            tick: survey,
            cron: survey,
            edited: [{ guard: () => this.passThatIsDue(true) === 'read', ...read }, survey],
            sync: {
              guard: (message) => message.getArg<number>() > this.reporter.requests.received,
              action: (message) => {
                const reply = requests.sync.action(message);
                survey.action();
                return reply;
              },
              to: 'surveying',
            },
          },
        },
        surveying: { entry: () => this.survey(), on: { more: 'surveying', pending: 'stalled', finished: 'reading' } },
        stalled: {
          entry: () => this.stall(),
          after: { ms: FETCHING_MS, to: 'surveying' },
          on: { more: 'surveying', surveyed: 'surveying', edited: { ...requests.edited, to: 'surveying' } },
        },
        reading: {
          entry: () => this.readBatch(),
          on: { more: 'reading', congested: 'pausing', pending: 'fetching', finished: 'waiting' },
        },
        fetching: {
          entry: () => (this.due.read ? 'more' : undefined),
          after: { ms: FETCHING_MS, to: 'reading' },
          on: { more: 'reading', edited: 'reading', sync: { ...requests.sync, to: 'reading' } },
        },
        pausing: { after: { ms: () => this.pauseMs, to: 'reading' } },
        failing: { entry: () => this.failPass(), next: 'waiting', onFailure: 'waiting' },
        givingUp: { entry: () => this.reporter.post({ status: 'failed', error: this.getFailure() }), final: true },
      },
      on: {
        ...requests,
        surveyed: { action: () => {} },
        beat: { action: () => this.beat() },
        confirm: { action: (message) => this.confirm(message.getArg<number>()) },
        confirmPages: { action: (message) => this.site.confirm(this.orders.epoch, message.getArg<number>(), true) },
        acceptOutage: { action: () => this.site.acceptOutage() },
        examine: {
          action: (message) => {
            const rules = message.getArg<WatchRules | undefined>('rules') ?? this.orders.rules;
            // A crawl fetches a page that it has not come to, so there is no need to walk the site for it.
            const isWalked = this.orders.isCrawl || this.reporter.lag.currentAt !== undefined;
            return examine(this.site, message.getArg('url'), rules, isWalked);
          },
        },
      },
      onFailure: 'failing',
    };
  }

  private get site(): Site {
    const site = this.getAgletContext().getSite(this.orders.site);
    const { select = {}, extract } = this;
    return extract ? extracting(site, { select, extract: extract.bind(this) }) : site;
  }

  private async inherit(): Promise<'more' | 'finished'> {
    const { orders } = this;
    orders.inventory = await this.record.inherit(orders.site, orders.inventory ?? '');
    return orders.inventory ? 'more' : 'finished';
  }

  private async greet(): Promise<'survey' | undefined> {
    const { schedule, rules } = this.orders;
    if (this.select && !this.extract) throw new Error('The detector has `select`, but no method `extract` to use it.');
    // Reading nothing shows that the host offers the site, and understands the rules.
    await this.site.read([], rules);
    const contract = await agreeContract(this.site, this.orders);
    this.reporter.contract = contract;
    if (schedule !== 'auto' && schedule !== 'manual') this.getAgletContext().setSchedule('cron', schedule);
    await this.reporter.post({ status: 'ready', contract, checksum: this.record.checksum });
    return contract && 'survey';
  }

  private async confirm(seq: number): Promise<void> {
    await this.record.removals.close(seq);
    await this.site.confirm(this.orders.epoch, seq);
  }

  private noteRequest(request: number): SyncReply {
    const { requests, progress } = this.reporter;
    if (request > requests.received) {
      requests.received = request;
      this.due.survey = true;
    }
    return { ...progress, isWorking: request > requests.answered && this.pauseMs === PAUSE_MS.least };
  }

  private passThatIsDue(read = this.due.read): 'survey' | 'read' | undefined {
    // After a failure, only a survey can show that the site is well again.
    if (this.due.survey || (read && this.reporter.lastError !== undefined)) return 'survey';
    return read ? 'read' : undefined;
  }

  private beginPass(stillDue: typeof this.due): void {
    if (this.isKeptCurrent) this.reporter.lag.notePassStart();
    this.due = stillDue;
    this.#walk = undefined;
    this.surveyedAt = undefined;
    this.reporter.progress = { checked: 0, remaining: 0 };
  }

  /** A long one is waited for in `stalled`, so that heartbeats and answers go on meanwhile. */
  private async survey(): Promise<'more' | 'pending' | 'finished'> {
    const survey = this.#survey ?? (await this.beginSurvey());
    const isPolled = !this.orders.isCrawl && this.reporter.contract?.isLive === false;
    this.#survey = survey;
    if (isPolled && this.due.read && !survey.isAvailable()) return this.readMeanwhile();
    await survey.waitForReply(isPolled ? POLL_WAIT_MS : BATCH.ms);
    // Each turn costs a checkpoint. A crawl may be paused for hours, and a host may have a thousand surveys to make.
    if (!survey.isAvailable()) return 'pending';
    // What was read ahead meanwhile may lack the survey's last findings. The walk that follows has them all.
    [this.#survey, this.#walk] = [undefined, undefined];
    if (isPolled) this.due.read = false;
    await survey.getReply();
    return 'finished';
  }

  /** A pass over a web server may take minutes, and an edit that the host has heard of need not wait for its end. */
  private async readMeanwhile(): Promise<'more' | 'pending'> {
    if (await this.reporter.isCongested('reading')) return 'pending';
    const { site, orders, record, reporter } = this;
    this.#walk ??= new Walk({ site, orders, record, reporter });
    const { findings, outcome, isRestart, cursor, fault } = await this.#walk.nextBatch({ cursor: this.cursor });
    if (isRestart) await reporter.post({ status: 'lost' });
    for (const part of inParts(findings)) await reporter.report(part);
    this.cursor = cursor;
    this.due.read = outcome === 'more' && !fault;
    return this.due.read ? 'more' : 'pending';
  }

  private async beginSurvey(): Promise<FutureReply<void>> {
    const { requests } = this.reporter;
    requests.begun = requests.received;
    this.surveyedAt = Date.now();
    // The host's policy may have changed, or it may no longer notice edits by itself.
    await this.reporter.renewContract(await agreeContract(this.site, this.orders));
    this.scheduleSurvey(0);
    // First, so that no edit falls between the survey and the listening.
    if (this.reporter.contract) await this.site.listen('edited');
    this.#isListening = true;
    const isRoutine = !this.reporter.isAwaited;
    return new FutureReply(this.site.survey({ isRoutine }).finally(() => void this.endStall()));
  }

  private async stall(): Promise<'more' | undefined> {
    if (this.due.read) await this.reporter.admitLag();
    return this.#survey?.isAvailable() === false ? undefined : 'more';
  }

  /** If the message is lost, the state's timeout does the same. */
  private async endStall(): Promise<void> {
    if (this.getState() === 'stalled')
      await this.getProxy()
        .sendOnewayMessage('surveyed')
        .catch(() => {});
  }

  private async readBatch(): Promise<'congested' | Batch['outcome']> {
    if (await this.reporter.isCongested('reading')) {
      this.#walk = undefined;
      this.pauseMs = Math.min(this.pauseMs * 2, PAUSE_MS.most);
      return 'congested';
    }
    this.pauseMs = PAUSE_MS.least;
    if (this.orders.isCrawl) {
      this.due.read = false;
      await this.site.listen('edited');
    }

    const { site, orders, record, reporter } = this;
    this.#walk ??= new Walk({ site, orders, record, reporter });
    const { findings, outcome, isRestart, cursor, surveyedAt, waitingSince, fault } = await this.#walk.nextBatch(this);
    if (isRestart) await reporter.post({ status: 'lost' });
    this.surveyedAt = surveyedAt;
    const parts = inParts(findings);
    const last = outcome === 'finished' ? parts.pop() : undefined;
    for (const part of parts) await reporter.report(part);
    if (last) await this.endPass(last, waitingSince);
    this.cursor = cursor;
    if (fault) throw new Error(fault);
    // The end of a pass has told its lag. The time that it took to pack would count as more, until the next heartbeat.
    if (!last) await reporter.admitLag();
    return outcome;
  }

  private async endPass(findings: Finding[], waitingSince?: number): Promise<void> {
    const { record, reporter, surveyedAt } = this;
    this.failures = 0;
    reporter.lastError = undefined;
    reporter.lag.notePassEnd(surveyedAt, waitingSince);
    if (this.isKeptCurrent) reporter.lag.noteCaughtUp();
    await reporter.report(findings, { isWhole: isWholeWalk(record, findings, surveyedAt) });
  }

  private async failPass(): Promise<void> {
    // A web site that is down is asked less and less often.
    this.failures = this.orders.isCrawl ? this.failures + 1 : 1;
    this.scheduleSurvey(this.failures);
    await this.reporter.reportFailure(this.getFailure() ?? '');
  }

  private beat(): Promise<void> {
    if (this.getState() === 'waiting' && this.isKeptCurrent) this.reporter.lag.noteCaughtUp();
    return this.reporter.beat();
  }

  private get isKeptCurrent(): boolean {
    const { contract, lastError } = this.reporter;
    return contract?.isLive === true && this.#isListening && lastError === undefined;
  }

  private scheduleSurvey(failures: number): void {
    // A crawl has a time for each page, and says when it has news.
    if (this.orders.isCrawl && failures === 0) return;
    const interval = this.reporter.contract && surveyInterval(this.reporter.contract, failures);
    if (interval) this.getAgletContext().setAlarm('tick', interval);
  }
}

export default ChangeDetector;
