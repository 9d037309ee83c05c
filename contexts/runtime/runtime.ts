import { keyAddress } from '../../atp/addresses/key-address.ts';
import type { Identity } from '../../atp/identity/identity.ts';
import type { AtpHandler, Transport } from '../../atp/transport.ts';
import type { AgletContext } from '../../lib/aglet-context.ts';
import type { HostLink } from '../../lib/host-link.ts';
import { type Clock, StoppableClock } from '../common/time/clock.ts';
import type { Bundle } from './bundler/bundle.ts';
import { Core, type RuntimeBasics } from './core/core.ts';
import { Events } from './core/events.ts';
import { CoreHooks } from './core/hooks.ts';
import type { HostCallTables } from './core/host-calls/host-api.ts';
import { operatorContext } from './core/host-calls/operator-context.ts';
import { DEFAULT_LIMITS, type Limits } from './core/limits.ts';
import { KeyTransport } from './core/network/key-transport.ts';
import type { AgletFactory } from './core/operations/aglet-factory.ts';
import type { Caller } from './core/operations/caller.ts';
import { Places } from './core/places.ts';
import { Realms } from './core/realms/realms.ts';
import type { Residents } from './core/resident/residents.ts';
import type { DomainName, ProtectionDomain } from './domains/domain.ts';
import { type PendingWork, pendingWorkOf } from './pending-work.ts';
import { AuditLog } from './services/audit/audit-log.ts';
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

/** One server's aglets, in all its contexts: the core, and the services that join it. */
export class Runtime {
  readonly events = new Events();
  /** Its timers end when the runtime stops. */
  readonly clock: StoppableClock;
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
  readonly #core: Core;
  readonly #hostCallParts: HostCallParts;
  #isStopping = false;

  constructor(options: RuntimeOptions) {
    const { server, identity, store } = options;
    const limits = { ...DEFAULT_LIMITS, ...options.limits };
    this.clock = new StoppableClock(options.clock);
    this.places = new Places(server, limits, keyAddress(identity.owner));
    const transport = new KeyTransport(options.transport, this.clock, limits);
    this.operator = { owner: identity.owner, isOperator: true };
    this.audit = new AuditLog({ owner: identity.owner, store, clock: this.clock, events: this.events });
    this.incarnation = `${identity.server} ${store.id}`;
    const basics: RuntimeBasics = {
      identity,
      store,
      transport,
      limits,
      clock: this.clock,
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
      operator: this.operator,
      realms: new Realms(options.domains, store.bundles, this.clock, options.randomBytes, (owner) => ({
        memoryBytes: policies.recent(owner).memory,
        allowance: quotas.cpuOf(owner),
      })),
      newAgletId: () => Buffer.from(options.randomBytes(8)).toString('hex'),
    };

    this.#core = new Core({
      ...shared,
      checksState: options.checksState ?? false,
      randomBytes: options.randomBytes,
      loadCode: options.loadCode,
      whyWaiting: (owner) => policies.holdOn(owner),
      postAglet: (...args) => this.portService.postAglet(...args),
      admitPost: (...args) => admitSender(shared, ...args),
    });
    const { api, router, residents, operations, lifecycle, messaging, departures, dispatchClient } = this.#core;
    const parts = { ...shared, residents, operations, lifecycle, departures, dispatchClient };
    const portService = new PortService({ ...parts, keyTransport: transport }, options.repositories);
    this.services = new OwnServices(identity.owner);
    this.classroom = new Classroom(shared);
    this.reverseLinks = new ReverseLinks(shared, transport, portService);
    this.tracer = new Tracer(shared, residents);
    this.transfers = new Transfers(parts);
    this.restored = new Restored({ ...parts, portService });
    this.enforcer = new PolicyEnforcer(parts);

    this.residents = residents;
    this.factory = this.#core.factory;
    this.handler = router.handler;
    this.admission = shared.admission;
    this.newAgletId = shared.newAgletId;
    this.policies = policies;
    this.quotas = quotas;
    this.holds = policyParts.holds;
    this.ports = portService.ports;
    this.portService = portService;
    this.#shared = shared;
    this.#hostCallParts = { ...shared, messaging, parcels: new Parcels(limits.stagedSize) };

    listenToCore(shared, portService.inbox);
    registerAtpMethods(router, shared, this);
    registerHostCalls(api, this.#hostCallParts, this);
  }

  /** For a service from outside the runtime. */
  addHostCalls(make: (parts: HostCallParts) => HostCallTables): void {
    this.#core.api.register(make(this.#hostCallParts));
  }

  /** Go on from where the last run stopped. Resolves when the stored aglets are loaded. */
  async start(): Promise<void> {
    const loading = this.#core.start();
    this.transfers.start();
    this.restored.start();
    this.holds.remind();
    void this.holds.review();
    this.portService.start();
    this.classroom.student.start();
    this.enforcer.start();
    void keepSweeping(this.#shared);
    await loading;
  }

  /** Deactivate every aglet. The transport must stay open until this resolves, and the store after it. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.#core.stop();
    this.portService.outbox.stop();
    await Promise.all([this.classroom.logs.save(), this.audit.save()]);
    await this.quotas.save();
    this.clock.stop();
    await this.#shared.realms.close();
  }

  pendingWork(): Promise<PendingWork> {
    return pendingWorkOf(this.#shared, () => this.residents.inMemory());
  }

  /** A context as an aglet sees it, for the operator's own program. */
  operatorContext(name = ''): { context: AgletContext; link: HostLink } {
    return operatorContext(this.#shared, this.#core.api, { context: name, caller: this.operator });
  }
}
