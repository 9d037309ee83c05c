import { keyAddress } from '../../atp/addresses/key-address.ts';
import type { Identity } from '../../atp/identity/identity.ts';
import type { AtpHandler, Transport } from '../../atp/transport.ts';
import type { AgletContext } from '../../lib/aglet-context.ts';
import { messageOf } from '../../lib/error-record.ts';
import type { HostLink } from '../../lib/host-link.ts';
import { type Clock, StoppableClock } from '../common/time/clock.ts';
import type { Bundle } from './bundler/bundle.ts';
import { registerCoreMethods } from './core/atp-methods.ts';
import { CycleFinder } from './core/cycles/cycle-finder.ts';
import { Events } from './core/events.ts';
import { Arrivals } from './core/handover/arrivals.ts';
import { Departures } from './core/handover/departures.ts';
import { DispatchClient } from './core/handover/dispatch-client.ts';
import { Retracts } from './core/handover/retracts.ts';
import { CoreHooks } from './core/hooks.ts';
import { HostApi, type HostCallTables, scopeOf } from './core/host-calls/host-api.ts';
import { operatorContext } from './core/host-calls/operator-context.ts';
import { DEFAULT_LIMITS, type Limits } from './core/limits.ts';
import { AtpRouter } from './core/network/atp-router.ts';
import { KeyTransport } from './core/network/key-transport.ts';
import { AgletFactory } from './core/operations/aglet-factory.ts';
import type { Caller } from './core/operations/caller.ts';
import { Lifecycle } from './core/operations/lifecycle.ts';
import { Locator } from './core/operations/locator.ts';
import { Messaging } from './core/operations/messaging.ts';
import { Operations } from './core/operations/operations.ts';
import { Places } from './core/places.ts';
import { Realms } from './core/realms/realms.ts';
import { Requests } from './core/requests.ts';
import { Residents } from './core/resident/residents.ts';
import { UnsavedCheckpoints } from './core/resident/unsaved-checkpoints.ts';
import type { DomainName, ProtectionDomain } from './domains/domain.ts';
import { type PendingWork, pendingWorkOf } from './pending-work.ts';
import { AuditLog } from './services/audit/audit-log.ts';
import type { Basics } from './services/basics.ts';
import { Classroom } from './services/classroom/classroom.ts';
import { listenToCore } from './services/listen-to-core.ts';
import type { SharedParts } from './services/needs.ts';
import { OwnServices } from './services/own-services.ts';
import type { Admission } from './services/policy/admission.ts';
import { PolicyEnforcer } from './services/policy/enforcer.ts';
import { makePolicyParts, type PolicyParts } from './services/policy/policy-parts.ts';
import type { PolicyInput } from './services/policy/public-types.ts';
import { admitSender } from './services/ports/handlers.ts';
import { Parcels } from './services/ports/parcels.ts';
import { PortService } from './services/ports/port-service.ts';
import type { Ports } from './services/ports/ports.ts';
import { Restored } from './services/recovery/restored.ts';
import { Tracer } from './services/recovery/tracer.ts';
import { Transfers } from './services/recovery/transfers.ts';
import { type HostCallParts, registerAtpMethods, registerHostCalls } from './services/register.ts';
import { ReverseLinks } from './services/reverse-links/reverse-links.ts';
import type { Store } from './store/store.ts';
import { keepSweeping } from './sweeping.ts';

/** Nothing in a runtime reaches for the world by itself, so the real one can run in a test or a simulation. */
export interface RuntimeOptions {
  /** The `atp://host:port` by which others know this server. */
  server: string;
  identity: Identity;
  store: Store;
  transport: Transport;
  clock: Clock;
  randomBytes(length: number): Uint8Array;
  domains: Record<DomainName, ProtectionDomain>;
  loadCode(codeBase: string): Promise<Bundle>;
  /** Whether our own aglets with this code run in the trusted domain. Default: none do. */
  isNative?(bundle: string): boolean;
  /** `memoryBytes` and `storageSize` are what an owner has unless the policy says otherwise. */
  limits?: Partial<Limits & { memoryBytes: number }>;
  policy?: PolicyInput;
  /** The servers with which ports' names are registered and looked up. */
  repositories?: readonly string[];
  /** Serialize each aglet after every turn, to report state that could not travel at once. For development. */
  checksState?: boolean;
}

/** One server's aglets, in all its contexts. This puts the parts together; each has a file of its own. */
export class Runtime {
  readonly events = new Events();
  readonly audit: AuditLog;
  readonly places: Places;
  readonly residents: Residents;
  readonly factory: AgletFactory;
  readonly admission: Admission;
  readonly services: OwnServices;
  readonly newAgletId: () => string;
  readonly policies: PolicyParts['policies'];
  readonly quotas: PolicyParts['quotas'];
  readonly holds: PolicyParts['holds'];
  readonly enforcer: PolicyEnforcer;
  readonly ports: Ports;
  readonly portService: PortService;
  readonly classroom: Classroom;
  readonly tracer: Tracer;
  readonly transfers: Transfers;
  readonly restored: Restored;
  /** Changes with the server key and with the store. Aglets that were sent under another may need replacing. */
  readonly incarnation: string;
  readonly reverseLinks: ReverseLinks;
  /** Give it the requests that other servers send. */
  readonly handler: AtpHandler;
  /** This server's operator, who may do anything here. */
  readonly operator: Caller;
  readonly #shared: SharedParts & { realms: Realms };
  readonly #clock: StoppableClock;
  readonly #lifecycle: Lifecycle;
  readonly #departures: Departures;
  readonly #api: HostApi;
  readonly #hostCallParts: HostCallParts;
  #isStopping = false;

  constructor(options: RuntimeOptions) {
    const { server, identity, store } = options;
    const limits = { ...DEFAULT_LIMITS, ...options.limits };
    this.#clock = new StoppableClock(options.clock);
    this.places = new Places(server, limits, keyAddress(identity.owner));
    const transport = new KeyTransport(options.transport, this.#clock, limits);
    this.operator = { owner: identity.owner, isOperator: true };
    this.audit = new AuditLog({ owner: identity.owner, store, clock: this.#clock, events: this.events });
    this.incarnation = `${identity.server} ${store.id}`;
    const basics: Basics = {
      identity,
      store,
      transport,
      limits,
      clock: this.#clock,
      places: this.places,
      events: this.events,
      hooks: new CoreHooks(),
      isStopping: () => this.#isStopping,
    };
    const policyParts = makePolicyParts(options, basics);
    const { policies, quotas } = policyParts;
    const shared = {
      ...basics,
      ...policyParts,
      audit: this.audit,
      unsaved: new UnsavedCheckpoints(store, this.#clock, limits),
      checksState: options.checksState ?? false,
      realms: new Realms(options.domains, store.bundles, this.#clock, options.randomBytes, (owner) => ({
        memoryBytes: policies.recent(owner).memory,
        allowance: quotas.cpuOf(owner),
      })),
      newAgletId: () => Buffer.from(options.randomBytes(8)).toString('hex'),
    };

    const cycles = new CycleFinder(this.#clock, options.randomBytes);
    const residents = new Residents({
      ...shared,
      whyWaiting: (owner) => policies.holdOn(owner),
      cycles,
      call: (name, args, visitor) => this.#api.call(name, args, scopeOf(visitor)),
      ask: (name, args, visitor) => this.#api.ask(name, args, scopeOf(visitor)),
      ring: (resident, kind, claim) => messaging.ring(resident, kind, claim),
    });
    const operations = new Operations(shared);
    const factory = new AgletFactory({ ...shared, residents, operations });
    const lifecycle = new Lifecycle({ ...shared, residents, operations, operator: this.operator });
    const locator = new Locator({ ...shared, residents });
    const dispatchClient = new DispatchClient(shared);
    const departures = new Departures({ ...shared, residents, operations, dispatchClient });
    const postParts = {
      residents,
      operations,
      lifecycle,
      departures,
      dispatchClient,
      keyTransport: transport,
      operator: this.operator,
    };
    const portService = new PortService({ ...shared, ...postParts }, options.repositories);
    listenToCore(shared, portService.inbox);
    const arrivals = new Arrivals({ ...shared, residents, departures });
    const retracts = new Retracts({ ...shared, locator, departures });
    const messaging: Messaging = new Messaging({
      ...shared,
      lifecycle,
      send: (...args) => requests.send(...args),
    });
    const requests = new Requests({
      ...shared,
      locator,
      factory,
      lifecycle,
      departures,
      messaging,
      postAglet: (...args) => portService.postAglet(...args),
    });
    const parts = {
      residents,
      operations,
      factory,
      locator,
      dispatchClient,
      arrivals,
      retracts,
      messaging,
      requests,
      portService,
    };

    this.services = new OwnServices(identity.owner);
    this.#api = new HostApi({ ...shared, ...parts, loadCode: options.loadCode });
    this.classroom = new Classroom(shared);
    this.reverseLinks = new ReverseLinks(shared, transport, portService);
    this.tracer = new Tracer(shared, residents);
    this.transfers = new Transfers({ ...shared, residents, departures, dispatchClient });
    this.restored = new Restored({ ...shared, residents, operations, lifecycle, portService, operator: this.operator });
    this.residents = residents;
    this.factory = factory;
    this.admission = shared.admission;
    this.newAgletId = shared.newAgletId;
    this.policies = policies;
    this.quotas = quotas;
    this.holds = policyParts.holds;
    this.enforcer = new PolicyEnforcer({ ...shared, residents, lifecycle, departures, operator: this.operator });
    this.ports = portService.ports;
    this.portService = portService;
    this.#shared = shared;
    this.#lifecycle = lifecycle;
    this.#departures = departures;

    const router = new AtpRouter();
    this.handler = router.handler;
    registerCoreMethods(router, { ...shared, ...parts, cycles, admitPost: (...args) => admitSender(shared, ...args) });
    registerAtpMethods(router, shared, this);
    this.#hostCallParts = { ...shared, messaging, parcels: new Parcels(limits.stagedSize) };
    registerHostCalls(this.#api, this.#hostCallParts, this);
  }

  /** For a service from outside the runtime. */
  addHostCalls(make: (parts: HostCallParts) => HostCallTables): void {
    this.#api.register(make(this.#hostCallParts));
  }

  /** Go on from where the last run stopped. Resolves when the stored aglets are loaded. */
  async start(): Promise<void> {
    const { store } = this.#shared;
    for (const context of store.aglets.contexts()) if (!this.places.has(context)) this.places.add(context);
    for (const context of this.places.names()) this.events.emit({ type: 'contextStarted', context });
    const ids = store.aglets.activeOrLeaving();
    for (const id of ids) {
      try {
        const resident = this.residents.load(id);
        if (resident?.custody === 'in-doubt') this.#departures.resume(resident);
      } catch (error) {
        this.events.log(`The aglet ${id} stays stored, but cannot be read: ${messageOf(error)}`, 'error');
      }
    }
    this.transfers.start();
    this.restored.start();
    this.#lifecycle.scheduleWaking();
    this.holds.remind();
    void this.holds.review();
    this.portService.start();
    this.classroom.student.start();
    this.enforcer.start();
    void keepSweeping(this.#shared);
    await Promise.all(ids.map((id) => this.residents.started(id)));
  }

  /** Deactivate every aglet. The transport must stay open until this resolves, and the store after it. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.#lifecycle.storeAll();
    for (const context of this.places.names()) this.events.emit({ type: 'contextShutdown', context });
    this.portService.outbox.stop();
    await Promise.all([this.classroom.logs.save(), this.audit.save()]);
    await this.quotas.save();
    this.#clock.stop();
    await this.#shared.realms.close();
  }

  pendingWork(): Promise<PendingWork> {
    return pendingWorkOf(this.#shared, () => this.residents.inMemory());
  }

  /** A context as an aglet sees it, for the operator's own program. */
  operatorContext(name = ''): { context: AgletContext; link: HostLink } {
    return operatorContext(this.#shared, this.#api, { context: name, caller: this.operator });
  }
}
