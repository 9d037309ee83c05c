import { createHash } from 'node:crypto';
import { Identity } from '../../atp/identity/identity.ts';
import type { AtpHandler, Peer, Transport } from '../../atp/transport.ts';
import { type Clock, StoppableClock } from '../../contexts/common/time/clock.ts';
import type { Bundle } from '../../contexts/runtime/bundler/bundle.ts';
import type { RuntimeEvent } from '../../contexts/runtime/core/events.ts';
import { Runtime, type RuntimeOptions } from '../../contexts/runtime/runtime.ts';
import { Store } from '../../contexts/runtime/store/store.ts';
import { offerSites, type SiteDirectory } from '../../contexts/sites/site-calls.ts';
import type { AgletContext } from '../../lib/aglet-context.ts';
import type { HostLink } from '../../lib/host-link.ts';
import { type CommitFate, Disk } from './disk.ts';
import { SimulatedDomain } from './domain.ts';
import { silence, type World } from './world.ts';

export type FlushFate = CommitFate | 'crash before' | 'crash after';

/** One run of a server, from its start to its crash. Nothing that it does after that has any effect. */
export interface Life {
  readonly machine: Machine;
  readonly clock: StoppableClock;
  readonly store: Store;
  readonly domain: SimulatedDomain;
  runtime: Runtime;
  handler: AtpHandler;
  operator: { context: AgletContext; link: HostLink };
  isOver: boolean;
  isStopping: boolean;
  readonly onEnd: (() => void)[];
}

export interface MachineParts {
  world: World;
  code: Record<string, Bundle>;
  transportFor(life: Life): Transport;
}

const HAS_STOPPED = 'has stopped';
const PKCS8_ED25519 = Buffer.from('302e020100300506032b657004220420', 'hex');
const identities = new Map<string, Identity>();

function identityOf(name: string): Identity {
  const key = (role: string): string =>
    Buffer.concat([PKCS8_ED25519, createHash('sha256').update(`${name} ${role}`).digest()]).toString('base64url');
  const identity = identities.get(name) ?? new Identity({ owner: key('owner'), server: key('server') });
  identities.set(name, identity);
  return identity;
}

/** A computer with a disk and a clock of its own, on which the real runtime is started again and again. */
export class Machine {
  readonly name: string;
  readonly server: string;
  readonly url: string;
  readonly identity: Identity;
  readonly peer: Peer;
  readonly disk = Disk.take();
  life?: Life;
  /** How far its calendar is ahead. Timers do not follow a jump, just as Node's do not. */
  skewMs = 0;
  /** How long commits have taken in all, the one under way included; when that one ends; and when one last failed. */
  diskBusyMs = 0;
  diskBusyUntil = 0;
  diskFailedAt = 0;
  options: Partial<RuntimeOptions> = {};
  largeState?: number;
  sites?: SiteDirectory;
  nextFlush: () => { delayMs: number; fate: FlushFate } = () => ({ delayMs: 1, fate: 'stored' });
  /** Called for each life: before its runtime starts, and after. */
  readonly onBirth: ((life: Life) => void)[] = [];
  readonly onStarted: ((life: Life) => void)[] = [];
  onCrash: () => void = () => {};
  readonly #parts: MachineParts;

  constructor(name: string, parts: MachineParts) {
    this.name = name;
    this.server = `atp://${name.toLowerCase()}:4434`;
    this.url = `${this.server}/`;
    this.identity = identityOf(name);
    this.peer = { owner: this.identity.owner, server: this.identity.server, storeId: `store-${name}` };
    this.#parts = parts;
  }

  start(): Life {
    if (this.life) return this.life;
    const { world, code, transportFor } = this.#parts;
    world.note(this.name, 'starts');
    const clock = new StoppableClock(this.#calendar());
    const store = new Store('aglets.db', {
      newId: this.peer.storeId,
      largeState: this.largeState,
      connect: this.disk.connect,
      now: () => clock.now(),
      defer: (flush) => this.#flushLater(clock, flush),
    });
    const domain = new SimulatedDomain();
    const life = {
      machine: this,
      clock,
      store,
      domain,
      isOver: false,
      isStopping: false,
      onEnd: [],
    } as unknown as Life;
    life.runtime = new Runtime({
      server: this.server,
      identity: this.identity,
      store,
      clock,
      transport: transportFor(life),
      randomBytes: (length) => world.dice.bytes(length),
      domains: { sandbox: domain, trusted: domain },
      loadCode: async (name) => code[name] as Bundle,
      ...this.options,
    });
    offerSites(life.runtime, this.sites);
    life.handler = life.runtime.handler;
    life.operator = life.runtime.operatorContext();
    life.runtime.events.listen((event) => life.isOver || this.#report(event));
    this.life = life;
    for (const prepare of this.onBirth) prepare(life);
    void life.runtime.start().then(() => {
      if (!life.isOver) for (const listener of this.onStarted) listener(life);
    });
    return life;
  }

  crash(how = 'crashes'): void {
    const { life } = this;
    if (!life) return;
    this.#parts.world.note(this.name, how);
    this.life = undefined;
    life.isOver = true;
    life.clock.stop();
    void life.domain.close();
    for (const end of life.onEnd) end();
    if (how !== HAS_STOPPED && this.disk.losePower()) this.#parts.world.count('unflushed commits lost');
    this.onCrash();
  }

  stop(): void {
    const { life } = this;
    if (!life || life.isStopping) return;
    life.isStopping = true;
    this.#parts.world.note(this.name, 'is told to stop');
    void life.runtime.stop().then(() => life.isOver || this.crash(HAS_STOPPED));
  }

  /** A call by its operator, who hears nothing more if it crashes. */
  call<Result>(work: (life: Life) => Promise<Result>): Promise<Result> {
    const life = this.life as Life;
    return work(life).finally(() => life.isOver && silence());
  }

  #calendar(): Clock {
    const { clock } = this.#parts.world;
    return {
      isVirtual: true,
      now: () => clock.now() + this.skewMs,
      after: (ms, callback) => clock.after(ms, callback),
    };
  }

  #flushLater(clock: Clock, flush: () => void): void {
    const { world } = this.#parts;
    if (this.life && this.life.clock !== clock) return;
    const { delayMs, fate } = this.nextFlush();
    this.diskBusyMs += delayMs;
    this.diskBusyUntil = world.clock.now() + delayMs;
    clock.after(delayMs, () => {
      if (fate !== 'stored') world.count(`commit: ${fate}`);
      if (fate === 'crash before') return this.crash('crashes before a commit');
      if (fate !== 'stored' && fate !== 'crash after') {
        world.note(this.name, `its disk answers a commit with: ${fate}`);
        this.diskFailedAt = world.clock.now();
        const fates = [fate];
        this.disk.fate = () => fates.pop() ?? 'stored';
      }
      flush();
      if (fate === 'crash after') this.crash('crashes after a commit');
    });
  }

  #report({ type, aglet, text }: RuntimeEvent): void {
    if (type !== 'agletFailed' && type !== 'showMessage') return;
    this.#parts.world.note(this.name, `says${aglet ? ` of ${nick(aglet.id)}` : ''}: ${text}`);
  }
}

/** Short enough for a trace. */
export function nick(agletId: string): string {
  return agletId.slice(0, 6);
}
