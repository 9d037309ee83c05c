import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Router } from 'express';
import PQueue from 'p-queue';
import type { TappedFrame } from '../../../atp/frames/tap.ts';
import { AgletProxy } from '../../../lib/aglet-proxy.ts';
import { serialize } from '../../../lib/serialization.ts';
import type { Bundle } from '../../runtime/bundler/bundle.ts';
import type { RuntimeEvent, TraceEvent } from '../../runtime/core/events.ts';
import { DEFAULT_LIMITS } from '../../runtime/core/limits.ts';
import type { Listing } from '../../runtime/core/resident/residents.ts';
import type { PendingWork } from '../../runtime/pending-work.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { AgletServer } from '../../server/aglet-server.ts';
import type { Role } from '../../server/role.ts';
import type { ServerOptions } from '../../server/server-options.ts';
import { isServerAddress } from '../../sites/sources/server-address.ts';
import { startWithConsole } from '../console/start-with-console.ts';
import type { Watcher } from '../testing/watcher.ts';
import type { HostOrder } from '../timeline/entry.ts';

export interface ThrowawayOptions {
  /** Each host's data folder is made in here. */
  folder: string;
  size: number;
  properties: Record<string, unknown>;
  sites: Required<ServerOptions>['sites'];
  /** The same for every host. */
  server?: Pick<ServerOptions, 'domain' | 'limits' | 'debugging'>;
}

export interface Host {
  name: string;
  /** As `getHostingURL` gives it. */
  url: string;
  data: string;
  sites: string[];
  server: AgletServer;
  runtime: Runtime;
  isCrashed?: boolean;
  isCutOff?: boolean;
}

type Listener = (event: RuntimeEvent | TraceEvent, host: Host) => void;

export interface HostedAglet extends Listing {
  host: Host;
  /** It is in the middle of a callback or handler. */
  isInTurn: boolean;
}

const POLL_MS = 50;
/** What is on its way between two hosts belongs to neither, so one calm reading is not enough. */
const CALM_POLLS = { withAglets: 6, without: 1 };
/** A post that a whole round of retries has not delivered to hosts where nothing changes never will be. */
const CALM_POLLS_WITH_POSTS = (DEFAULT_LIMITS.longestRetryMs + 1000) / POLL_MS;

/** Real servers on loopback, all in this process, that trust each other. */
export class ThrowawayNetwork {
  readonly hosts: Host[] = [];
  /** Hears of each frame once, from the host that dialled its connection. */
  onFrame?: (frame: TappedFrame, dialler: Host) => void;
  onFault?: Watcher['onFault'];
  readonly #options: ThrowawayOptions;
  readonly #listeners: Listener[] = [];
  /** A host that is coming back has no server yet to crash or stop. */
  readonly #orders = new PQueue({ concurrency: 1 });
  /** A restart forgets them. */
  #properties: Record<string, unknown> = {};
  /** What each host had when it last crashed. */
  readonly #stranded = new Map<Host, HostedAglet[]>();
  #onHomeCrash?: () => void;
  #isStopped = false;

  private constructor(options: ThrowawayOptions) {
    this.#options = options;
  }

  static async start(options: ThrowawayOptions): Promise<ThrowawayNetwork> {
    const network = new ThrowawayNetwork(options);
    const { hosts } = network;
    try {
      for (let index = 0; index < options.size; index++) hosts.push(await network.#startHost(index, 0));
      const trust = { domain: options.server?.domain };
      await Promise.all(
        hosts.flatMap(({ server }) => hosts.map((other) => server.trust(other.server.id, { ...trust, reach: 'any' }))),
      );
      const hostNames = Object.fromEntries(hosts.map(({ url, name }) => [url, name]));
      const properties = Object.entries({ hosts: hosts.map(({ url }) => url), hostNames, ...options.properties });
      network.#properties = Object.fromEntries(properties);
      for (const { server } of hosts) {
        for (const [key, value] of properties) server.getAgletContext().setProperty(key, value);
      }
      return network;
    } catch (error) {
      await network.stop();
      throw error;
    }
  }

  /** Hear of all that happens, until the network is stopped. */
  listen(listener: Listener): void {
    this.#listeners.push(listener);
  }

  host(name: string): Host {
    const host = this.hosts.find((each) => each.name === name);
    if (host) return host;
    const names = this.hosts.map((each) => each.name).join(', ');
    throw new Error(`${name ? `This run has no host named "${name}"` : 'Say which host'}. There are: ${names}.`);
  }

  /** Crash a host, cut it off from the others, or bring it back from either, at the same address. */
  order(name: string, order: HostOrder): Promise<void> {
    return this.#orders.add(async () => {
      const host = this.host(name);
      if (this.#isStopped) throw new Error('That run is over.');
      if (order === 'restore') return this.#restore(host);
      if (host.isCrashed) throw new Error(`${name} has crashed already.`);
      if (order === 'crash') return this.#crash(host);
      if (host.isCutOff) throw new Error(`${name} is cut off already.`);
      this.#setCutOff(host, true);
    });
  }

  /** Create an aglet on the first host. */
  async create(bundle: Bundle, init: unknown): Promise<void> {
    const { factory } = (this.hosts[0] as Host).runtime;
    await new Promise<unknown>((resolve, reject) => {
      // A host that has crashed never answers.
      this.#onHomeCrash = () => resolve(undefined);
      factory.create({ source: { bundle }, className: null, init: serialize(init), context: '' }).then(resolve, reject);
    });
  }

  hostedAglets(): HostedAglet[] {
    return this.#running.flatMap((host) => {
      const { residents } = host.runtime;
      return residents
        .list()
        .map((each) => ({ ...each, host, isInTurn: !!residents.peek(each.id)?.instance?.hasTasks }));
    });
  }

  /** Those on running hosts, and then those on crashed ones, once the orders so far have been carried out. */
  async everyAglet(): Promise<HostedAglet[]> {
    await this.#orders.onIdle();
    const crashed = this.hosts.filter(({ isCrashed }) => isCrashed);
    return [...this.hostedAglets(), ...crashed.flatMap((host) => this.#stranded.get(host) ?? [])];
  }

  proxyOf(aglet: HostedAglet): AgletProxy {
    return new AgletProxy(aglet, aglet.host.runtime.operatorContext().link);
  }

  /** Resolves when no aglet is left, or with `untilStill` also when none will do anything more unprompted. */
  async whenOver(untilStill: boolean, signal: AbortSignal): Promise<void> {
    for (let lastSteps = -1, calmPolls = 0; ; await sleep(POLL_MS)) {
      const pending = signal.aborted ? undefined : await this.#pendingWork();
      if (signal.aborted) return;
      if (!pending) {
        lastSteps = -1;
        continue;
      }
      const steps = pending.reduce((sum, each) => sum + each.steps, 0);
      calmPolls = steps === lastSteps && !pending.some(({ isLive }) => isLive) ? calmPolls + 1 : 0;
      lastSteps = steps;
      if (calmPolls >= CALM_POLLS.without && this.hostedAglets().length === 0) return;
      const hasPosts = pending.some(({ hasUndeliveredPosts }) => hasUndeliveredPosts);
      if (untilStill && calmPolls >= (hasPosts ? CALM_POLLS_WITH_POSTS : CALM_POLLS.withAglets)) break;
    }
    for (const { instance } of this.hosts.flatMap(({ runtime }) => runtime.residents.inMemory())) {
      instance?.reportWaitingErrors();
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.onFrame = undefined;
    this.onFault = undefined;
    await this.#orders.onIdle();
    await Promise.all(this.hosts.map(({ server }) => server.stop()));
  }

  get #running(): Host[] {
    return this.hosts.filter(({ isCrashed }) => !isCrashed);
  }

  /** Undefined while a host is down or cut off, since whoever has done that may yet bring it back. */
  async #pendingWork(): Promise<PendingWork[] | undefined> {
    const isTroubled = (): boolean => this.hosts.some(({ isCrashed, isCutOff }) => isCrashed || isCutOff);
    if (isTroubled()) return undefined;
    const pending = await Promise.all(this.hosts.map(({ runtime }) => runtime.pendingWork())).catch((error) => {
      if (!isTroubled()) throw error;
      return undefined;
    });
    return isTroubled() ? undefined : pending;
  }

  #setCutOff(host: Host, isCutOff: boolean): void {
    host.isCutOff = isCutOff;
    this.onFault?.({ kind: 'disconnect', host: host.name }, !isCutOff);
    host.server.setUnplugged(isCutOff);
  }

  async #crash(host: Host): Promise<void> {
    this.#stranded.set(
      host,
      this.hostedAglets().filter((aglet) => aglet.host === host),
    );
    host.isCrashed = true;
    this.onFault?.({ kind: 'crash', host: host.name }, false);
    if (host === this.hosts[0]) this.#onHomeCrash?.();
    await host.server.crash();
  }

  async #restore(host: Host): Promise<void> {
    if (!host.isCrashed && !host.isCutOff) throw new Error(`${host.name} is running and connected.`);
    if (host.isCutOff) this.#setCutOff(host, false);
    if (!host.isCrashed) return;
    const { server, runtime } = await this.#startHost(this.hosts.indexOf(host), host.server.port);
    Object.assign(host, { server, runtime, isCrashed: false });
  }

  async #startHost(index: number, port: number): Promise<Host> {
    const options = this.#options;
    const name = `host${index + 1}`;
    const data = path.join(options.folder, name);
    // The first host is home, and offers sites only when it is alone.
    const sites = options.sites.filter((_, turn) => options.size === 1 || 1 + (turn % (options.size - 1)) === index);
    let runtime!: Runtime;
    const role: Role = {
      nativeBundles: [],
      // This comes before its stored aglets are activated.
      start: async (given) => {
        ({ runtime } = given);
        const tell = (event: RuntimeEvent | TraceEvent): void => {
          if (this.#isStopped || given.hooks.isCrashing) return;
          for (const listener of this.#listeners) listener(event, this.hosts[index] as Host);
        };
        runtime.events.listen(tell);
        runtime.events.listenToTraces(tell);
        if (this.hosts[index]) this.onFault?.({ kind: 'crash', host: name }, true);
        return { commands: {}, router: Router() };
      },
    };
    const onFrame = (frame: TappedFrame): void => {
      if (frame.isDialled) this.onFrame?.(frame, this.hosts[index] as Host);
    };
    // Nothing leaves a throwaway network, so no web server need be asked.
    const offers = sites.map((site) => (isServerAddress(site.source) ? site : { ...site, whollyPublic: true }));
    const server = await startWithConsole(
      {
        ...options.server,
        data,
        sites: offers,
        port,
        properties: this.#properties,
        checksState: true,
        notesEveryCall: true,
        onFrame,
      },
      role,
    );
    const url = server.getAgletContext().getHostingURL();
    return { name, url, data, server, runtime, sites: sites.map((site) => site.url) };
  }
}
