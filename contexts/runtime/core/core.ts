import type { Link } from '../../../atp/transport.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { Bundle } from '../bundler/bundle.ts';
import { registerCoreMethods } from './atp-methods.ts';
import { CycleFinder } from './cycles/cycle-finder.ts';
import { Arrivals } from './handover/arrivals.ts';
import { Departures } from './handover/departures.ts';
import { DispatchClient } from './handover/dispatch-client.ts';
import { Retracts } from './handover/retracts.ts';
import { contextCalls } from './host-calls/context-calls.ts';
import { CreationsElsewhere } from './host-calls/creations-elsewhere.ts';
import { HostApi, scopeOf } from './host-calls/host-api.ts';
import { type PostAglet, Requests } from './host-calls/requests.ts';
import type { CallTable, QueryTable } from './host-calls/scope.ts';
import { selfCalls } from './host-calls/self-calls.ts';
import type { CommonParts } from './needs.ts';
import { AtpRouter } from './network/atp-router.ts';
import { AgletFactory } from './operations/aglet-factory.ts';
import { Lifecycle } from './operations/lifecycle.ts';
import { Loans } from './operations/loans.ts';
import { Locator } from './operations/locator.ts';
import { Messaging } from './operations/messaging.ts';
import { Operations } from './operations/operations.ts';
import type { Realms } from './realms/realms.ts';
import { Gatherings } from './resident/gatherings.ts';
import { Residents } from './resident/residents.ts';
import { UnsavedCheckpoints } from './resident/unsaved-checkpoints.ts';
import { Holds } from './upgrade/holds.ts';
import { Replacements } from './upgrade/replacements.ts';
import { Upgrades } from './upgrade/upgrades.ts';

interface CoreOptions extends Omit<CommonParts, 'residents' | 'unsaved'> {
  realms: Realms;
  checksState: boolean;
  notesEveryCall: boolean;
  randomBytes(length: number): Uint8Array;
  newAgletId(): string;
  loadCode(codeBase: string): Promise<Bundle>;
  // From the ports
  postAglet: PostAglet;
  admitPost(link: Link, passport: string, port: string): unknown;
}

export type Core = ReturnType<typeof makeCore>;

/**
 * Keeps, runs and moves a server's aglets. Services register with `api`, which answers this server's aglets, and with
 * `router`, which answers other servers.
 */
export function makeCore(options: CoreOptions) {
  const { identity, store, transport, peers, clock, limits, places, events, hooks, operator, isStopping } = options;
  const { admission, quotas, reach, realms, checksState, newAgletId, loadCode, postAglet, admitPost } = options;
  const unsaved = new UnsavedCheckpoints(store, clock, limits);
  const cycles = new CycleFinder(clock, options.randomBytes);
  const api = new HostApi(unsaved);
  const router = new AtpRouter();

  const running = { store, unsaved, clock, limits, realms, places, events, admission, quotas };
  const residents = new Residents({
    ...running,
    gatherings: new Gatherings(clock),
    checksState,
    notesEveryCall: options.notesEveryCall,
    cycles,
    call: (name, args, callingAglet) => api.call(name, args, scopeOf(callingAglet)),
    ask: (name, args, callingAglet) => api.ask(name, args, scopeOf(callingAglet)),
    ring: (resident, kind, claim) => messaging.ring(resident, kind, claim),
  });
  const operations = new Operations({ store, unsaved, clock, limits, places, quotas });
  const locator = new Locator({ store, peers, places, admission, reach, residents });
  const factory = new AgletFactory({ ...running, identity, residents, operations, newAgletId });
  const custody = { store, limits, hooks, residents, isStopping };
  const lifecycle = new Lifecycle({ ...custody, unsaved, clock, operations, operator });

  const handOver = { ...custody, peers, places, quotas };
  const dispatchClient = new DispatchClient({ store, transport, clock, limits, quotas });
  const departures = new Departures({ ...handOver, identity, clock, reach, operations, dispatchClient });
  const arrivals = new Arrivals({ ...handOver, events, admission, departures });
  const retracts = new Retracts({ store, limits, places, admission, hooks, locator, departures });

  const holds = new Holds({ clock, limits, events, residents, operations });
  const replacements = new Replacements({ ...running, hooks, operator, api, residents, operations, lifecycle, holds });
  const upgrades = new Upgrades({
    ...running,
    identity,
    hooks,
    locator,
    dispatchClient,
    replacements,
    holds,
    loadCode,
  });

  // A message can be passed on to another aglet, as a new request.
  const send: Requests['send'] = (...args) => requests.send(...args);
  const messaging: Messaging = new Messaging({
    unsaved,
    clock,
    limits,
    events,
    admission,
    isStopping,
    lifecycle,
    send,
  });
  const loans = new Loans({ limits, events, admission, residents, messaging });
  const performers = { factory, lifecycle, departures, messaging, loans, postAglet };
  const requests = new Requests({ unsaved, limits, admission, quotas, hooks, locator, ...performers });

  const elsewhere = new CreationsElsewhere({ ...running, residents, factory, requests, newAgletId });

  const own = selfCalls({ limits, clock, operations });
  const others = contextCalls({
    places,
    limits,
    events,
    reach,
    hooks,
    residents,
    factory,
    elsewhere,
    requests,
    retracts,
    loadCode,
  });
  api.register({
    calls: { ...own.calls, ...others.calls, upgradeAglet: upgrades.call } satisfies CallTable,
    queries: { ...own.queries, ...others.queries } satisfies QueryTable,
  });
  const answerers = { arrivals, dispatchClient, retracts, requests, upgrades, cycles };
  registerCoreMethods(router, { store, places, admission, residents, locator, admitPost, ...answerers });

  /** Take up the aglets that the last run left active or in doubt. Resolves when they have their instances. */
  function start(): Promise<unknown> {
    for (const context of store.aglets.contexts()) if (!places.has(context)) places.add(context);
    for (const context of places.names()) events.emit({ type: 'contextStarted', context });
    const ids = store.aglets.activeOrLeaving();
    for (const id of ids) {
      try {
        const resident = residents.load(id);
        if (resident?.custody === 'in-doubt') departures.resume(resident);
      } catch (error) {
        events.log(`The aglet ${id} stays stored, but cannot be read: ${messageOf(error)}`, 'error');
      }
    }
    elsewhere.discardUnclaimed();
    lifecycle.scheduleWaking();
    return Promise.all(ids.map((id) => residents.started(id)));
  }

  async function stop(): Promise<void> {
    await lifecycle.storeAll();
    for (const context of places.names()) events.emit({ type: 'contextShutdown', context });
  }

  return {
    api,
    router,
    residents,
    unsaved,
    operations,
    factory,
    lifecycle,
    messaging,
    dispatchClient,
    departures,
    start,
    stop,
  };
}
