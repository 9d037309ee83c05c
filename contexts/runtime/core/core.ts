import type { Identity } from '../../../atp/identity/identity.ts';
import type { Link, Transport } from '../../../atp/transport.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { Bundle } from '../bundler/bundle.ts';
import type { Store } from '../store/store.ts';
import { registerCoreMethods } from './atp-methods.ts';
import { CycleFinder } from './cycles/cycle-finder.ts';
import type { Events } from './events.ts';
import { Arrivals } from './handover/arrivals.ts';
import { Departures } from './handover/departures.ts';
import { DispatchClient } from './handover/dispatch-client.ts';
import { Retracts } from './handover/retracts.ts';
import type { CoreHooks } from './hooks.ts';
import { HostApi, scopeOf } from './host-calls/host-api.ts';
import { type PostAglet, Requests } from './host-calls/requests.ts';
import type { Limits } from './limits.ts';
import { AtpRouter } from './network/atp-router.ts';
import { AgletFactory } from './operations/aglet-factory.ts';
import type { Caller } from './operations/caller.ts';
import { Lifecycle } from './operations/lifecycle.ts';
import { Locator } from './operations/locator.ts';
import { Messaging } from './operations/messaging.ts';
import { Operations } from './operations/operations.ts';
import type { Places } from './places.ts';
import type { Realms } from './realms/realms.ts';
import { Residents } from './resident/residents.ts';
import { UnsavedCheckpoints } from './resident/unsaved-checkpoints.ts';
import type { AdmissionRules, QuotaRules, ReachRules } from './rules.ts';

/** What the core and the services both stand on. No part takes all of it: each names what it uses. */
export interface RuntimeBasics {
  readonly identity: Identity;
  readonly store: Store;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly limits: Limits;
  readonly places: Places;
  readonly events: Events;
  readonly hooks: CoreHooks;
  isStopping(): boolean;
}

interface CoreOptions extends RuntimeBasics {
  operator: Caller;
  realms: Realms;
  checksState: boolean;
  randomBytes(length: number): Uint8Array;
  newAgletId(): string;
  loadCode(codeBase: string): Promise<Bundle>;
  // From the policy
  admission: AdmissionRules;
  quotas: QuotaRules;
  reach: ReachRules;
  whyWaiting(owner: string): string | undefined;
  // From the ports
  postAglet: PostAglet;
  admitPost(link: Link, passport: string, port: string): unknown;
}

/** Keeps, runs and moves a server's aglets. Services register with `api` and `router`, and listen to the hooks. */
export class Core {
  readonly residents: Residents;
  readonly operations: Operations;
  readonly factory: AgletFactory;
  readonly lifecycle: Lifecycle;
  readonly messaging: Messaging;
  readonly dispatchClient: DispatchClient;
  readonly departures: Departures;
  /** Answers this server's aglets. */
  readonly api: HostApi;
  /** Answers other servers. */
  readonly router = new AtpRouter();
  readonly #options: CoreOptions;

  constructor(options: CoreOptions) {
    this.#options = options;
    const given = { ...options, unsaved: new UnsavedCheckpoints(options.store, options.clock, options.limits) };
    const cycles = new CycleFinder(options.clock, options.randomBytes);
    this.residents = new Residents({
      ...given,
      cycles,
      call: (name, args, callingAglet) => this.api.call(name, args, scopeOf(callingAglet)),
      ask: (name, args, callingAglet) => this.api.ask(name, args, scopeOf(callingAglet)),
      ring: (resident, kind, claim) => this.messaging.ring(resident, kind, claim),
    });
    this.operations = new Operations(given);
    this.dispatchClient = new DispatchClient(given);

    const { residents, operations, dispatchClient } = this;
    const lower = { ...given, residents, operations, dispatchClient, locator: new Locator({ ...given, residents }) };
    this.factory = new AgletFactory(lower);
    this.lifecycle = new Lifecycle(lower);
    this.departures = new Departures(lower);

    const upper = { ...lower, factory: this.factory, lifecycle: this.lifecycle, departures: this.departures };
    // A message can be passed on to another aglet, as a new request.
    this.messaging = new Messaging({ ...upper, send: (...args) => requests.send(...args) });
    const requests = new Requests({ ...upper, messaging: this.messaging });
    const retracts = new Retracts(upper);
    this.api = new HostApi({ ...upper, requests, retracts });
    registerCoreMethods(this.router, { ...upper, requests, retracts, cycles, arrivals: new Arrivals(upper) });
  }

  /** Take up the aglets that the last run left active or in doubt. Resolves when they have their instances. */
  start(): Promise<unknown> {
    const { store, places, events } = this.#options;
    for (const context of store.aglets.contexts()) if (!places.has(context)) places.add(context);
    for (const context of places.names()) events.emit({ type: 'contextStarted', context });
    const ids = store.aglets.activeOrLeaving();
    for (const id of ids) {
      try {
        const resident = this.residents.load(id);
        if (resident?.custody === 'in-doubt') this.departures.resume(resident);
      } catch (error) {
        events.log(`The aglet ${id} stays stored, but cannot be read: ${messageOf(error)}`, 'error');
      }
    }
    this.lifecycle.scheduleWaking();
    return Promise.all(ids.map((id) => this.residents.started(id)));
  }

  async stop(): Promise<void> {
    const { places, events } = this.#options;
    await this.lifecycle.storeAll();
    for (const context of places.names()) events.emit({ type: 'contextShutdown', context });
  }
}
