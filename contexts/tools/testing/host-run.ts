import type { Identity } from '../../../atp/identity/identity.ts';
import type { HostLink } from '../../../lib/host-link.ts';
import { StoppableClock } from '../../common/time/clock.ts';
import type { RuntimeEvent } from '../../runtime/core/events.ts';
import type { DomainName } from '../../runtime/domains/domain.ts';
import { SandboxDomain } from '../../runtime/domains/sandbox/sandbox-domain.ts';
import { TrustedDomain } from '../../runtime/domains/trusted-domain.ts';
import { Runtime } from '../../runtime/runtime.ts';
import type { Store } from '../../runtime/store/store.ts';
import type { SiteDirectory } from '../../sites/site-calls.ts';
import { offerSites } from '../../sites/site-calls.ts';
import { compileForTests } from './compiled-aglets.ts';
import type { MemoryNetwork, Station } from './memory-network.ts';
import { type HostOptions, urlOfHost } from './options.ts';
import type { Script } from './script.ts';
import type { RandomBytes } from './seed.ts';
import { standInWeb } from './stand-in-web.ts';
import type { StepRunner } from './step-runner.ts';
import { steppedDomain } from './stepped-domain.ts';
import type { VirtualClock } from './virtual-clock.ts';
import type { Watcher } from './watcher.ts';

/** What the hosts of one network share. */
export interface Surroundings {
  clock: VirtualClock;
  stepRunner: StepRunner;
  network: MemoryNetwork;
  domain: DomainName;
  seed: number;
  record(event: RuntimeEvent, host: { name: string }): void;
  script: Script;
  watcher?: Watcher;
}

/** What a host keeps from one run to the next. */
interface Lasting {
  options: HostOptions;
  identity: Identity;
  store: Store;
  randomBytes: RandomBytes;
  sites?: SiteDirectory;
  onEvent(event: RuntimeEvent): void;
}

/** A host from a start to its stop or crash. */
export interface Run {
  runtime: Runtime;
  station: Station;
  link: HostLink;
  /** Ends its timers and its aglets' code without a word to either. */
  halt(): Promise<void>;
}

/** A runtime on the host's store, not yet started. */
export function newRun(host: Lasting, surroundings: Surroundings): Run {
  const { options, identity, store, randomBytes, sites, onEvent } = host;
  const { name } = options;
  const { stepRunner, network, domain, watcher } = surroundings;
  const server = urlOfHost(name).slice(0, -1);
  const clock = new StoppableClock(surroundings.clock);
  const domains = {
    sandbox: steppedDomain(new SandboxDomain(), stepRunner, name),
    trusted: steppedDomain(new TrustedDomain(), stepRunner, name),
  };
  const runtime = new Runtime({
    // No address leads out of a test network.
    policy: { defaults: { reach: 'any' } },
    server,
    clock,
    domains,
    randomBytes,
    checksState: true,
    notesEveryCall: true,
    identity,
    store,
    transport: network.transportFor(() => station),
    isNative: () => domain === 'trusted',
    loadCode: (file) => stepRunner.track(compileForTests(file)),
  });
  offerSites(runtime, sites && trackedSites(sites, stepRunner));
  const { web, services } = options;
  const offered = { ...(web && { web: standInWeb(web, clock) }), ...services };
  for (const [service, methods] of Object.entries(offered)) runtime.services.offer(service, methods);
  const { owner, server: serverKey } = identity;
  const station: Station = {
    name,
    server,
    clock,
    handler: runtime.handler,
    peer: { owner, server: serverKey, storeId: store.id },
  };
  const stopRecording = runtime.events.listen(onEvent);
  const stopTracing = watcher && runtime.events.listenToTraces((trace) => watcher.onEvent(trace, options));
  const halt = async (): Promise<void> => {
    stopRecording();
    stopTracing?.();
    clock.stop();
    await Promise.all(Object.values(domains).map((each) => each.close()));
  };
  return { runtime, station, halt, link: runtime.operatorContext().link };
}

function trackedSites(sites: SiteDirectory, stepRunner: StepRunner): SiteDirectory {
  return {
    urls: sites.urls,
    site(url) {
      const site = sites.site(url);
      return (
        site && {
          url: site.url,
          access: site.access,
          survey: (...args) => stepRunner.track(site.survey(...args)),
          changedSince: (...args) => stepRunner.track(site.changedSince(...args)),
          read: (...args) => stepRunner.track(site.read(...args)),
          getContents: (...args) => stepRunner.track(site.getContents(...args)),
          keepMade: (...args) => stepRunner.track(site.keepMade(...args)),
          confirm: (...args) => stepRunner.track(site.confirm(...args)),
          negotiate: (...args) => stepRunner.track(site.negotiate(...args)),
          listen: (notify) => site.listen(notify),
          pack: (...args) => stepRunner.track(site.pack(...args)),
        }
      );
    },
  };
}
