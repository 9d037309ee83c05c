import { keyAddress } from '../../atp/addresses/key-address.ts';
import type { Identity } from '../../atp/identity/identity.ts';
import type { AtpHandler, Transport } from '../../atp/transport.ts';
import type { AgletContext } from '../../lib/aglet-context.ts';
import type { HostLink } from '../../lib/host-link.ts';
import { type Clock, StoppableClock } from '../common/time/clock.ts';
import type { Bundle } from './bundler/bundle.ts';
import { type Core, makeCore } from './core/core.ts';
import { Events } from './core/events.ts';
import { CoreHooks } from './core/hooks.ts';
import type { HostCallTables } from './core/host-calls/host-api.ts';
import { operatorContext } from './core/host-calls/operator-context.ts';
import { DEFAULT_LIMITS, type Limits } from './core/limits.ts';
import type { MethodHandlers } from './core/network/atp-router.ts';
import { KeyTransport } from './core/network/key-transport.ts';
import { Peers } from './core/network/peers.ts';
import type { MethodTable } from './core/network/wire.ts';
import type { AgletFactory } from './core/operations/aglet-factory.ts';
import { Places } from './core/places.ts';
import { Realms } from './core/realms/realms.ts';
import type { Residents } from './core/resident/residents.ts';
import type { Principal } from './core/rules.ts';
import type { DomainName, ProtectionDomain } from './domains/domain.ts';
import { type PendingWork, pendingWorkOf } from './pending-work.ts';
import { AuditLog } from './services/audit/audit-log.ts';
import { KnownHosts } from './services/classroom/known-hosts.ts';
import { Student } from './services/classroom/student.ts';
import { Teacher } from './services/classroom/teacher.ts';
import { compressionCalls } from './services/compression-calls.ts';
import { DirectoryService } from './services/directory/directory-service.ts';
import { AgletLogs } from './services/logs/aglet-logs.ts';
import { type LogEntry, LogTrail, type TrailOptions } from './services/logs/log-trail.ts';
import type { Needs } from './services/needs.ts';
import { OwnServices } from './services/own-services.ts';
import { Admission } from './services/policy/admission.ts';
import { DEFAULT_POLICY } from './services/policy/effective.ts';
import { PolicyEnforcer } from './services/policy/enforcer.ts';
import { Holds } from './services/policy/holds.ts';
import { Keyring } from './services/policy/keyring.ts';
import { Policies } from './services/policy/policies.ts';
import type { PolicyInput } from './services/policy/public-types.ts';
import { Quotas } from './services/policy/quotas.ts';
import { Reach } from './services/policy/reach.ts';
import { admitSender } from './services/ports/handlers.ts';
import { Parcels } from './services/ports/parcels.ts';
import { PortService } from './services/ports/port-service.ts';
import type { Ports } from './services/ports/ports.ts';
import { postCalls } from './services/ports/post-calls.ts';
import { Restored } from './services/recovery/restored.ts';
import { Tracer } from './services/recovery/tracer.ts';
import { Transfers } from './services/recovery/transfers.ts';
import { listenToCore, registerAtpMethods } from './services/register.ts';
import { ReverseLinks } from './services/reverse-links/reverse-links.ts';
import { storageCalls } from './services/storage/storage-calls.ts';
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
  /** Note the line of every call to the host, for its error. */
  notesEveryCall?: boolean;
}

/** What a service from outside the runtime can build its host calls from. */
export type HostCallParts = Needs<'identity' | 'store' | 'limits' | 'places' | 'messaging' | 'audit'> &
  Needs<'admission' | 'policies' | 'quotas' | 'holds'> & { parcels: Parcels };

/** What every part stands on. It opens nothing, and starts no timer. */
function makeBasics({ server, identity, store, ...options }: RuntimeOptions, isStopping: () => boolean) {
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const clock = new StoppableClock(options.clock);
  const places = new Places(server, limits, keyAddress(identity.owner));
  const transport = new KeyTransport(options.transport, clock, limits);
  const peers = new Peers({ owner: identity.owner, storeId: store.id }, places, transport);
  const operator: Principal = { owner: identity.owner, isOperator: true };
  const [events, hooks] = [new Events(), new CoreHooks()];
  return { identity, store, limits, clock, places, transport, peers, operator, events, hooks, isStopping };
}

type Basics = ReturnType<typeof makeBasics>;

/** The parts that hold owners to their policies. */
function makePolicy(options: RuntimeOptions, { identity, store, transport, clock, limits, places, events }: Basics) {
  const { server, domains, policy: config, isNative = () => false } = options;
  const memory = options.limits?.memoryBytes ?? DEFAULT_POLICY.memory;
  const builtIn = { ...DEFAULT_POLICY, memory, storage: limits.storageSize };
  const policies = new Policies({ self: identity.owner, server, trust: store.trust, clock, builtIn, config });
  const keyring = new Keyring(identity, store, () => clock.now());
  const memoryOf = (owner: string): number => domains.sandbox.memoryOf?.(owner) ?? 0;
  return {
    keyring,
    policies,
    admission: new Admission({ owner: identity.owner, server, trust: store.trust, keyring, policies, isNative }),
    quotas: new Quotas({ store, clock, places, limits, events, policies, memoryOf }),
    reach: new Reach({ identity, store, transport, clock, places, policies }),
    holds: new Holds({ store, clock, events, policies }),
  };
}

/** One server's aglets, in all its contexts: the core, and the services that join it. */
export class Runtime {
  readonly audit: AuditLog;
  readonly services: OwnServices;
  readonly newAgletId: () => string;
  readonly enforcer: PolicyEnforcer;
  readonly portService: PortService;
  /** docs/guide/students/classroom.md describes both halves. */
  readonly classroom: { teacher: Teacher; student: Student };
  readonly hosts: KnownHosts;
  readonly tracer: Tracer;
  readonly transfers: Transfers;
  readonly restored: Restored;
  readonly reverseLinks: ReverseLinks;
  readonly events: Events;
  /** Its timers end when the runtime stops. */
  readonly clock: StoppableClock;
  readonly places: Places;
  /** This server's operator, who may do anything here. */
  readonly operator: Principal;
  readonly admission: Admission;
  readonly policies: Policies;
  readonly quotas: Quotas;
  readonly holds: Holds;
  readonly residents: Residents;
  readonly factory: AgletFactory;
  readonly ports: Ports;
  /** Changes with the server key and with the store. Aglets that were sent under another may need replacing. */
  readonly incarnation: string;
  /** Give it the requests that other servers send. */
  readonly handler: AtpHandler;
  readonly #basics: Basics;
  readonly #realms: Realms;
  readonly #core: Core;
  readonly #logs: AgletLogs;
  readonly #hostCallParts: HostCallParts;
  #isStopping = false;

  constructor(options: RuntimeOptions) {
    const { domains, randomBytes, loadCode, checksState = false, notesEveryCall = false } = options;
    const basics = makeBasics(options, () => this.#isStopping);
    const { identity, store, transport, peers, clock, limits, places, events, hooks, operator, isStopping } = basics;
    const audit = new AuditLog({ owner: identity.owner, store, clock, events });
    const { keyring, ...policy } = makePolicy(options, basics);
    const { admission, policies, quotas, reach, holds } = policy;
    const termsOf = (owner: string) => ({ memoryBytes: policies.recent(owner).memory, allowance: quotas.cpuOf(owner) });
    this.#realms = new Realms({ domains, bundles: store.bundles, clock, randomBytes, termsOf });
    this.newAgletId = () => Buffer.from(randomBytes(8)).toString('hex');
    this.#core = makeCore({
      ...basics,
      ...{ admission, quotas, reach, checksState, notesEveryCall, randomBytes, loadCode },
      realms: this.#realms,
      newAgletId: this.newAgletId,
      postAglet: (...args) => portService.postedAglets.post(...args, portService.outbox),
      admitPost: (...args) => admitSender({ admission }, ...args),
    });

    const { api, router, residents, unsaved, operations, lifecycle, messaging, departures, dispatchClient } =
      this.#core;
    const custody = { residents, operations, lifecycle, departures, dispatchClient };
    const portService: PortService = new PortService({ ...basics, ...policy, ...custody, audit }, options.repositories);
    const { ports, collector, postedAglets } = portService;
    const looping = { store, clock, limits, events, isStopping };
    this.services = new OwnServices(identity.owner);
    const teacher = new Teacher({ identity, store, clock, places, events });
    const student = new Student({ ...looping, identity, transport, places });
    this.hosts = new KnownHosts({ store, places, reach, admission, policies });
    const directory = new DirectoryService({
      ...basics,
      ...policy,
      residents,
      unsaved,
      messaging,
      audit,
      hosts: this.hosts,
    });
    this.#logs = new AgletLogs({ store, clock, events, quotas, audit });
    this.reverseLinks = new ReverseLinks({ ...looping, identity, transport, collector, ports, postedAglets });
    this.tracer = new Tracer({ store, peers, places, residents });
    this.transfers = new Transfers({ store, clock, events, residents, departures, dispatchClient, isStopping });
    this.restored = new Restored({ store, events, residents, operations, lifecycle, operator, portService });
    const policing = { policies, quotas, holds };
    this.enforcer = new PolicyEnforcer({ ...looping, ...policing, residents, lifecycle, departures, operator });

    const posting = { identity, store, limits, places, messaging, parcels: new Parcels(limits.stagedSize) };
    this.#hostCallParts = { ...posting, ...policing, admission, audit };
    const storage = storageCalls({ store, limits, quotas, isStopping });
    api.register({ calls: { ...compressionCalls, ...this.services.calls, ...storage } });
    for (const tables of [postCalls(posting, portService), this.hosts, directory]) api.register(tables);
    listenToCore({ store, places, hooks, quotas, audit }, portService);
    registerAtpMethods(router, { store, limits, places, admission, keyring, reach, audit }, portService);
    for (const service of [teacher, student, directory, this.#logs, this.tracer, this.reverseLinks])
      service.register(router);

    ({ events: this.events, clock: this.clock, places: this.places, operator: this.operator } = basics);
    ({ admission: this.admission, policies: this.policies, quotas: this.quotas, holds: this.holds } = policy);
    ({ residents: this.residents, factory: this.factory } = this.#core);
    this.#basics = basics;
    this.audit = audit;
    this.portService = portService;
    this.ports = ports;
    this.classroom = { teacher, student };
    this.handler = router.handler;
    this.incarnation = `${identity.server} ${store.id}`;
  }

  get isStopping(): boolean {
    return this.#isStopping;
  }

  /** For a service from outside the runtime. */
  addHostCalls(make: (parts: HostCallParts) => HostCallTables): void {
    this.#core.api.register(make(this.#hostCallParts));
  }

  /** For a role that answers other servers. */
  addAtpMethods<Table extends MethodTable>(table: Table, handlers: MethodHandlers<Table>): void {
    this.#core.router.register(table, handlers);
  }

  /** Go on from where the last run stopped. Resolves when the stored aglets are loaded. */
  async start(): Promise<void> {
    const { store, clock, limits, events, operator, isStopping } = this.#basics;
    const loading = this.#core.start();
    this.transfers.start();
    this.restored.start();
    this.holds.remind();
    void this.holds.review();
    this.portService.start();
    this.classroom.student.start();
    this.enforcer.start();
    void keepSweeping({ store, clock, limits, events, operator, isStopping, audit: this.audit });
    await loading;
  }

  /** Deactivate every aglet. The transport must stay open until this resolves, and the store after it. */
  async stop(): Promise<void> {
    this.#isStopping = true;
    await this.#core.stop();
    this.portService.outbox.stop();
    await Promise.all([this.#logs.save(), this.audit.save()]);
    await this.quotas.save();
    this.clock.stop();
    await this.#realms.close();
  }

  /** In place of `stop`, as in a crash: no aglet is told, and nothing more is stored. */
  halt(): Promise<void> {
    this.#isStopping = true;
    this.#basics.store.abandon();
    this.clock.stop();
    return this.#realms.close();
  }

  /** An aglet's log from every host that will give it to this server, in order. */
  logOf(id: string, options: TrailOptions = {}): AsyncGenerator<LogEntry> {
    const { store, peers, clock, limits, places, operator } = this.#basics;
    return new LogTrail({ store, peers, clock, limits, places, operator }, this.#logs, id).entries(options);
  }

  pendingWork(): Promise<PendingWork> {
    return pendingWorkOf(this.#realms, this.#basics.store, this.residents);
  }

  /** A context as an aglet sees it, for the operator's own program. */
  operatorContext(name = ''): { context: AgletContext; link: HostLink } {
    const { events, places, isStopping } = this.#basics;
    return operatorContext({ events, places, isStopping }, this.#core.api, { context: name, caller: this.operator });
  }
}
