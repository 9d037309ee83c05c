import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { keyIn, withIds } from '../../../atp/addresses/key-address.ts';
import { Passport } from '../../../atp/identity/passport.ts';
import { AgletProxy } from '../../../lib/aglet-proxy.ts';
import {
  DIGEST_PORT,
  type Examination,
  type SyncReply,
  type WatchOrders,
  type WatchRules,
} from '../../../lib/digest.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { InvalidAgletException } from '../../../lib/exceptions.ts';
import { Message } from '../../../lib/message.ts';
import { serialize } from '../../../lib/serialization.ts';
import { type Bundle, readBundle } from '../../runtime/bundler/bundle.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { AgletTable } from '../../runtime/store/tables/aglet-table.ts';
import { contentSchema } from '../../sites/digests/schema.ts';
import { notConnected } from '../reports/reports.ts';
import type { Orders, Watch } from '../repository/repository.ts';
import { CRAWL, placeOf } from '../repository/routing.ts';
import { saysTurnedOut } from '../routes/refusals.ts';
import { delayToAskFor } from '../schedule.ts';

/** `lost`: another must be sent. `away`: it may come back by itself. `resting`: its host's hours have it wait. */
export type DetectorLocation =
  | { state: 'active' }
  | { state: 'lost' | 'away' | 'resting'; reason: string /** Whether its host has decided so. */; isRefused?: boolean };

export const EVICTED = 'its host has sent its detector home';

/** A detector, and where it was sent if that is known. */
export type Placed = Pick<Watch, 'agletId'> & Partial<Pick<Watch, 'host'>>;

/** A server that makes detectors. A restore or a new key changes its incarnation. */
export interface Maker {
  home: string;
  incarnation: string;
}

const examinationSchema = z.union([z.object({ reason: z.string() }), z.object({ content: contentSchema })]);

/** The indexer's dealings with its change detectors, as aglets. Their hosts can make them say anything. */
export class Detectors {
  readonly #runtime: Runtime;
  readonly #builtIn: Bundle;
  readonly #traces: AgletTable;
  readonly #otherMembers: () => Maker[];

  /** The detectors of `otherMembers` serve as well as this one's. */
  constructor(runtime: Runtime, builtIn: Bundle, traces: AgletTable, otherMembers: () => Maker[] = () => []) {
    this.#otherMembers = otherMembers;
    this.#traces = traces;
    this.#runtime = runtime;
    this.#builtIn = builtIn;
  }

  /** Where hosts reach this indexer. */
  get home(): string {
    return this.#runtime.places.urlOf('');
  }

  /** From then on no detector can be asked anything, through no fault of its host. */
  get isStopping(): boolean {
    return this.#runtime.isStopping;
  }

  /** False for a host that can only dial in, while it has not. */
  isConnected(host: string): boolean {
    const key = keyIn(host);
    return key === undefined || this.isSelf(host) || this.#runtime.reverseLinks.keyTransport.isConnected(key);
  }

  /** Hear the id of each server that dials in, or comes to trust this one. */
  onHostCalling(listener: (key: string) => void): void {
    this.#runtime.reverseLinks.keyTransport.listen(listener);
  }

  /** Hear of each detector that its host was to collect, and would not take. Returns how to stop. */
  onRefusal(listener: (agletId: string, reason: string) => void): () => void {
    return this.#runtime.reverseLinks.onRefusal(listener);
  }

  /** Hear of each detector that its host sends home. */
  onEviction(listener: (agletId: string, site: string) => void): void {
    this.#runtime.events.listen(({ type, aglet }) => {
      const row = type === 'agletArrived' && aglet && this.isQuarantinedHere(aglet.id) && this.#traces.get(aglet.id);
      const site = row && row.owner === this.#runtime.operator.owner && siteOfDetector(Passport.verify(row.passport));
      if (site) listener(row.id, site);
    });
  }

  /** Where the detector was sent, if this server remembers. */
  hostOf(agletId: string): string | undefined {
    return this.#traces.get(agletId)?.destination ?? undefined;
  }

  /** An evicted detector arrives in quarantine, so this needs no word with its host. */
  isQuarantinedHere(agletId: string): boolean {
    const trace = this.#traces.get(agletId);
    return trace?.status === 'here' && trace.activity === 'quarantined';
  }

  /** A detector for a host that dials in would wait in vain, unless that is connected and trusts this indexer. */
  async checkWelcome(host: string): Promise<void> {
    const key = keyIn(host);
    if (key === undefined) return;
    if (this.isSelf(host)) {
      if (this.#runtime.policies.sites?.urls.length) return;
      throw new Error(
        "That is this indexer's own id, and it offers no site. Give the one that `aglets id` prints on the web host.",
      );
    }
    if (!(await this.#runtime.reverseLinks.keyTransport.linkTo(key))) throw new Error(notConnected(host, this.home));
    await this.#runtime.operatorContext().context.getAgletProxiesAt(host);
  }

  newId(): string {
    return randomBytes(8).toString('hex');
  }

  /** The operator's own detector is part of the orders, so no upgrade changes it. */
  editionFor({ aglet, host }: Orders, maker?: Maker): string {
    const incarnation = maker?.incarnation ?? this.#runtime.incarnation;
    return `${aglet ? 'own' : this.#builtIn.hash} ${this.#homeFor(host, maker?.home)} ${incarnation}`;
  }

  /** A crawl's detector is of use only on the server that made it. */
  isCurrent(watch: Watch): boolean {
    if (watch.edition === this.editionFor(watch)) return true;
    return (
      watch.host !== CRAWL && this.#otherMembers().some((maker) => watch.edition === this.editionFor(watch, maker))
    );
  }

  /** The detectors that are on this server: those of crawls, and those that wait for their hosts. */
  atHome(): { agletId: string; site: string }[] {
    return this.#traces.presentIds().flatMap((agletId) => {
      const row = this.#traces.get(agletId);
      if (row?.owner !== this.#runtime.operator.owner || row.hop > 0) return [];
      const site = siteOfDetector(Passport.verify(row.passport));
      return site ? [{ agletId, site }] : [];
    });
  }

  /** Its host can rewrite its state, so its passport gives it one site and one port. */
  async launch(watch: Watch, inventory: string | undefined): Promise<void> {
    const { agletId, site, epoch, host, schedule, rules } = watch;
    const maxDelayMs = delayToAskFor(schedule, watch.maxDelayMs);
    const place = host === CRAWL || this.isSelf(host) ? this.home : host;
    const route = host === CRAWL ? { isCrawl: true } : { keepsUnseen: watch.routing?.isOnTrial };
    const orders: WatchOrders = { site, epoch, host: place, ...route, schedule, maxDelayMs, rules, inventory };
    const bundle = watch.aglet ? readBundle(watch.aglet.bundle) : this.#builtIn;
    const source = { bundle, rights: { sites: [site], ports: [DIGEST_PORT] } };
    const birth = { source, id: agletId, className: null, context: '', init: serialize(orders) };
    const key = this.isSelf(host) ? undefined : keyIn(host);
    await this.#runtime.factory.create({ ...birth, home: this.#homeFor(host), isDormant: key !== undefined });
    if (key !== undefined) await this.#runtime.reverseLinks.leaveFor(key, agletId);
  }

  /** Asking again with the same number starts no new pass. */
  async askToSync(detector: Placed, request: number): Promise<SyncReply> {
    const reply = await this.#proxy(detector).sendMessage<Partial<SyncReply> | null>(new Message('sync', request));
    return {
      isWorking: reply?.isWorking === true,
      checked: Number(reply?.checked) || 0,
      remaining: Number(reply?.remaining) || 0,
    };
  }

  /** Whether its site had an outage to accept. A detector of the operator's own need not know the message. */
  async acceptOutage(detector: Placed): Promise<boolean> {
    const reply = await this.#proxy(detector)
      .sendMessage(new Message('acceptOutage'))
      .catch(() => false);
    return reply === true;
  }

  confirm(detector: Placed, kind: 'confirm' | 'confirmPages', seq: number): Promise<void> {
    return this.#proxy(detector).sendOnewayMessage(new Message(kind, seq));
  }

  async examine({ agletId, host }: Watch, url: string, rules?: WatchRules): Promise<Examination> {
    const reply = await this.#proxy({ agletId, host })
      .sendMessage(new Message('examine', { url, rules }))
      .catch((error) => {
        throw new Error(withIds(`The detector ${placeOf(host)} could not examine the page. ${messageOf(error)}`));
      });
    const { data } = examinationSchema.safeParse(reply);
    if (!data)
      throw new Error(`The detector at ${withIds(host)} answered "examine" with neither content nor a reason.`);
    return data;
  }

  /** Asks its host, so a detector that is busy need not answer. */
  async locate(detector: Watch): Promise<DetectorLocation> {
    const isPushed = detector.host !== CRAWL;
    if (isPushed && this.isQuarantinedHere(detector.agletId))
      return { state: 'lost', reason: EVICTED, isRefused: true };
    const address = this.#addressOf(detector);
    const target = { id: detector.agletId, address, home: address, hop: 0 };
    try {
      const { link } = this.#runtime.operatorContext();
      const { state, waiting } =
        (await link.call('request', { target, request: { op: 'describe' } })).description ?? {};
      if (waiting && state === 'inactive') {
        const isRefused = saysTurnedOut(detector.site, waiting);
        return { state: isRefused ? 'away' : 'resting', reason: `its detector waits, because ${waiting}`, isRefused };
      }
      // One that is inactive here has yet to be collected by a host that dials in.
      if (isPushed && state === 'inactive' && this.#traces.get(detector.agletId)?.status !== 'here')
        return { state: 'away', reason: 'its detector is inactive: its host has stopped it', isRefused: true };
      if (state === 'active') return { state };
      return { state: state === 'quarantined' ? 'lost' : 'away', reason: `its detector is ${state}` };
    } catch (error) {
      return isGone(error)
        ? { state: 'lost', reason: 'its detector is gone' }
        : { state: 'away', reason: messageOf(error), isRefused: saysTurnedOut(detector.site, messageOf(error)) };
    }
  }

  /** Resolves to whether the detector is known to be no more. If it is not where it should be, `guesses` are tried. */
  async dispose(detector: Placed, guesses: string[]): Promise<boolean> {
    const known = this.#addressOf(detector);
    for (const address of [known, ...guesses.filter((host) => host !== CRAWL)]) {
      try {
        await this.#proxy(detector, address).dispose();
        return true;
      } catch (error) {
        // One at a host that cannot be reached will be heard from again, if it is there.
        if (address === known && !isGone(error)) return false;
      }
    }
    return true;
  }

  /** An indexer that is a site's host too is named by its id, which outlasts a change of its address. */
  isSelf(host: string): boolean {
    return keyIn(host) === this.#runtime.operator.owner;
  }

  /** A host that dials in posts over its line, under whichever address it knows this indexer. */
  #homeFor(host: string, home = this.home): string {
    return keyIn(host) === undefined ? home : `${this.#runtime.reverseLinks.address}/`;
  }

  /** This server follows its own detectors wherever they are. One that a fellow has sent is asked for at its host. */
  #addressOf({ agletId, host = CRAWL }: Placed): string {
    return host === CRAWL || this.#traces.get(agletId) ? this.home : host;
  }

  /** Not the shared proxy, which would prefer the address where it last found the detector. */
  #proxy(detector: Placed, address = this.#addressOf(detector)): AgletProxy {
    return new AgletProxy(
      { id: detector.agletId, address, home: address, hop: 0 },
      this.#runtime.operatorContext().link,
    );
  }
}

/** Undefined for the passport of any other aglet. */
export function siteOfDetector({ rights: { sites, ports } }: Passport): string | undefined {
  return sites !== 'all' && sites.length === 1 && ports.includes(DIGEST_PORT) ? sites[0] : undefined;
}

/** One that merely cannot be reached has a cause: the network's error, or its server's stop. */
function isGone(error: unknown): boolean {
  return error instanceof InvalidAgletException && error.cause === undefined;
}
