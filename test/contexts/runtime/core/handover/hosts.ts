import { randomBytes } from 'node:crypto';
import http from 'node:http';
import path from 'node:path';
import { expect } from 'chai';
import { AtpEndpoint } from '../../../../../atp/endpoint.ts';
import { AtpError } from '../../../../../atp/error.ts';
import { generateKeys, Identity } from '../../../../../atp/identity/identity.ts';
import type { AtpResponse, ConnectOptions } from '../../../../../atp/transport.ts';
import { Database } from '../../../../../contexts/common/sqlite/database.ts';
import { StoppableClock, systemClock } from '../../../../../contexts/common/time/clock.ts';
import { deferred } from '../../../../../contexts/common/time/deferred.ts';
import type { Bundle } from '../../../../../contexts/runtime/bundler/bundle.ts';
import { compileAglet } from '../../../../../contexts/runtime/bundler/compile.ts';
import type { RuntimeEvent } from '../../../../../contexts/runtime/core/events.ts';
import type { Limits } from '../../../../../contexts/runtime/core/limits.ts';
import { TrustedDomain } from '../../../../../contexts/runtime/domains/trusted-domain.ts';
import { Runtime } from '../../../../../contexts/runtime/runtime.ts';
import { MIGRATIONS } from '../../../../../contexts/runtime/store/schema.ts';
import { Store } from '../../../../../contexts/runtime/store/store.ts';
import type { AgletProxy } from '../../../../../lib/aglet-proxy.ts';
import { Message } from '../../../../../lib/message.ts';
import { freePort } from '../../../../support/free-port.ts';
import { dataFolder, eventually } from '../../../../support/scratch.ts';

const TRAVELLER = path.join(import.meta.dirname, 'aglets/traveller.ts');
let traveller: Promise<Bundle> | undefined;

export function travellerCode() {
  traveller ??= compileAglet(TRAVELLER);
  return traveller;
}

export function tell<Reply>(proxy: AgletProxy, kind: string, arg?: unknown) {
  return proxy.sendMessage<Reply>(new Message(kind, arg));
}

type Fault = (handle: () => Promise<AtpResponse>) => Promise<AtpResponse>;

export const loseRequest: Fault = async () => ({ status: 402, body: Buffer.from('Bad gateway') });
export const loseReply: Fault = (handle) => handle().then(() => loseRequest(handle));

/** A real runtime on a real socket and file, which can crash, and whose incoming requests can be tampered with. */
export class Host {
  identity = new Identity(generateKeys());
  file = path.join(dataFolder(), 'aglets.db');
  readonly events: RuntimeEvent[] = [];
  /** The methods of the requests that have come. */
  readonly heard: string[] = [];
  /** The bodies of the posts among them. */
  readonly posts: string[] = [];
  /** The bytes in the body of each DISPATCH among them. */
  readonly dispatchSizes: number[] = [];
  readonly faults: Partial<Record<string, Fault>> = {};
  /** Those that it cannot dial. They can still dial it. */
  readonly cannotReach = new Set<Host>();
  repositories: string[] = [];
  store!: Store;
  runtime!: Runtime;
  endpoint!: AtpEndpoint;
  #port = 0;
  #halt = () => {};
  readonly #limits: Partial<Limits>;

  constructor(limits: Partial<Limits>) {
    this.#limits = { firstRetryMs: 10, longestRetryMs: 40, ...limits };
  }

  get url() {
    return `atp://127.0.0.1:${this.#port}/`;
  }

  get context() {
    return this.runtime.operatorContext().context;
  }

  async start() {
    let isUp = true;
    const store = new Store(this.file, { defer: (flush) => setImmediate(() => isUp && flush()) });
    const clock = new StoppableClock(systemClock);
    this.#halt = () => {
      isUp = false;
      clock.stop();
    };
    const endpoint: AtpEndpoint = new AtpEndpoint({
      identity: this.identity,
      storeId: store.id,
      isWary: true,
      pins: { get: (at) => store.trust.pinnedKey(at), set: (at, key) => store.commit(() => store.trust.pin(at, key)) },
      handler: (request, link) => {
        this.heard.push(request.method);
        const handle = () => runtime.handler(request, link);
        if (request.method === 'POST') this.posts.push(Buffer.from(request.body).toString());
        if (request.method === 'DISPATCH') this.dispatchSizes.push(request.body.length);
        return this.faults[request.method]?.(handle) ?? handle();
      },
    });
    this.#port ||= await freePort();
    await endpoint.listen({ port: this.#port, host: '127.0.0.1', http: http.createServer() });
    const connect = async (url: string, { helloMs }: ConnectOptions = {}) => {
      const isCutOff = [...this.cannotReach].some((host) => `${url}/`.startsWith(host.url));
      if (isCutOff) throw new AtpError('unreachable', `Cannot reach ${url}.`);
      return endpoint.connect(url, { helloMs });
    };
    const runtime = new Runtime({
      server: this.url.slice(0, -1),
      identity: this.identity,
      store,
      clock,
      randomBytes,
      transport: { connect },
      limits: this.#limits,
      repositories: this.repositories,
      // Custody is the same in both domains, and this one needs no worker.
      domains: { sandbox: new TrustedDomain(), trusted: new TrustedDomain() },
      loadCode: (file) => (path.isAbsolute(file) ? compileAglet(file) : travellerCode()),
    });
    runtime.events.listen((event) => isUp && this.events.push(event));
    Object.assign(this, { store, runtime, endpoint });
    await runtime.start();
    return this;
  }

  /** Nothing more is committed, sent or timed. */
  crash() {
    this.#halt();
    return this.endpoint.close();
  }

  async restart() {
    await this.crash();
    await this.start();
  }

  trust({ identity }: Host) {
    return this.store.commit(() => this.store.trust.put({ key: identity.owner, domain: 'sandbox', sites: 'all' }));
  }

  create() {
    return this.context.createAglet('traveller');
  }

  proxyFor(aglet: AgletProxy) {
    return this.context.getAgletProxy(this.url, aglet.getAgletID());
  }

  rowOf(aglet: AgletProxy) {
    return this.store.aglets.get(String(aglet.getAgletID()));
  }

  /** Wait until its store has the aglet in that state. */
  sees(aglet: AgletProxy, status: string, hop?: number) {
    return eventually(() => expect(this.rowOf(aglet)).to.include(hop === undefined ? { status } : { status, hop }));
  }

  says(text: string) {
    return eventually(() => expect(this.events.map((event) => event.text).join('\n')).to.include(text));
  }

  countOf(method: string) {
    return this.heard.filter((each) => each === method).length;
  }

  sql(statement: string) {
    const db = new Database(this.file, { migrations: MIGRATIONS });
    const rows = db.all(statement);
    db.close();
    return rows;
  }

  /** Keep the next request of that method from being handled, or its reply from leaving, until `release`. */
  hold(method: string, what: 'request' | 'reply') {
    const [reached, released] = [deferred(), deferred()];
    this.faults[method] = async (handle) => {
      delete this.faults[method];
      const early = what === 'reply' ? await handle() : undefined;
      reached.resolve();
      await released.promise;
      return early ?? handle();
    };
    return { reached: reached.promise, release: () => released.resolve() };
  }
}

/** Call it in a `describe`. It gives how to start A, B and C, of which B and C trust A, and A trusts nobody. */
export function useHosts() {
  const started: Host[] = [];
  afterEach(() => Promise.all(started.splice(0).map((host) => host.crash())));
  return async (limits: Partial<Limits> = {}) => {
    const start = () => new Host(limits).start();
    const [a, b, c] = await Promise.all([start(), start(), start()]);
    started.push(a, b, c);
    await Promise.all([b.trust(a), c.trust(a)]);
    return { a, b, c };
  };
}
