import { randomBytes } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { isIPv6 } from 'node:net';
import { Router } from 'express';
import { DEFAULT_PORT, parseAtpAddress } from '../../atp/addresses/address.ts';
import { keyAddress } from '../../atp/addresses/key-address.ts';
import { makeOffer } from '../../atp/addresses/well-known.ts';
import { AtpEndpoint } from '../../atp/endpoint.ts';
import type { AtpHandler } from '../../atp/transport.ts';
import type { CommandTable } from '../common/control-protocol.ts';
import { systemClock } from '../common/time/clock.ts';
import { deferred } from '../common/time/deferred.ts';
import { SandboxDomain } from '../runtime/domains/sandbox/sandbox-domain.ts';
import { TrustedDomain } from '../runtime/domains/trusted-domain.ts';
import { Runtime } from '../runtime/runtime.ts';
import { Keyring } from '../runtime/services/policy/keyring.ts';
import { Store } from '../runtime/store/store.ts';
import { dryRunCommands } from '../sites/commands/dry-run-command.ts';
import { webHostCommands } from '../sites/commands/web-host-commands.ts';
import { offerSites } from '../sites/site-calls.ts';
import { agletCommands } from './control/aglet-commands.ts';
import { auditCommands } from './control/audit-commands.ts';
import { type ControlPages, listenForCommands } from './control/control-listener.ts';
import { pairingCommands } from './control/pairing-commands.ts';
import { portCommands } from './control/port-commands.ts';
import { recoveryCommands } from './control/recovery-commands.ts';
import { DataFolder } from './data-folder.ts';
import { declareTrust, reloadConsent } from './declared-trust.ts';
import { lockFolder } from './folder-lock.ts';
import { closeOwnFiles } from './folder-privacy.ts';
import { HookKeys } from './hook/hook-keys.ts';
import { HOOK_PATH, indexNowRoute } from './hook/index-now-route.ts';
import type { Hooks } from './hooks.ts';
import { healthRoute } from './monitoring/health.ts';
import { Metrics } from './monitoring/metrics.ts';
import { measureRuntime } from './monitoring/runtime-metrics.ts';
import { Dialling } from './network/dialling.ts';
import { PublicAccess, publicHttpServer } from './network/public-access.ts';
import { bind, defaultAddress, publicApp } from './network/public-port.ts';
import { webEntrance } from './network/web-entrance.ts';
import type { Role } from './role.ts';
import type { ServerOptions } from './server-options.ts';
import { openSites, reloadSites, type SiteHosting, standingOf } from './site-hosting.ts';

export interface Assembly {
  url: string;
  port: number;
  id: string;
  runtime: Runtime;
  store: Store;
  endpoint: AtpEndpoint;
}

export interface ServerParts {
  runtime: Runtime;
  store: Store;
  folder: DataFolder;
  sites: SiteHosting;
  /** All that the `aglets` command can ask of this server. */
  commands: CommandTable;
}

export type MakeConsole = (parts: ServerParts, isStopping: () => boolean) => ControlPages;

/** Open a server's parts in order, and join them. Each tells `hooks` how it is closed. */
export async function assemble(
  options: ServerOptions,
  makeConsole: MakeConsole,
  role: Role | undefined,
  hooks: Hooks,
): Promise<Assembly> {
  const { listen = '127.0.0.1', onEvent = () => {}, clock = systemClock } = options;
  const warn = (text: string): void => onEvent({ type: 'showMessage', context: '', text, level: 'warn' });
  const advertised = options.advertise === undefined ? undefined : parseAtpAddress(options.advertise).server;
  const access = new PublicAccess(options, hooks);
  const folder = new DataFolder(options.data);
  const identity = folder.identity();
  hooks.onStop(lockFolder(folder));
  for (const warning of closeOwnFiles(folder.path)) warn(warning);
  const store = new Store(folder.file('aglets.db'));
  hooks.onStop(() => store.close());
  await store.skipUsedNumbers(Date.now());
  await declareTrust(options, store, warn)();
  const dialling = new Dialling(options, hooks, store.notes('kept-public'));
  const sites = await openSites(options, folder, dialling, hooks, warn);
  const metrics = new Metrics(options, folder, hooks, warn);
  const health = healthRoute(hooks, store, folder.path, warn);

  const keyring = new Keyring(identity, store, () => clock.now());
  await keyring.renewPassports();

  // The runtime needs the port, which is known only once it is bound. Early requests wait for it.
  const handler = deferred<AtpHandler>();
  const endpoint = new AtpEndpoint({
    identity,
    storeId: store.id,
    vetPeer: (certificate, history) => keyring.vet(certificate, history),
    limits: options.debugging?.atpLimits,
    tls: dialling.tls,
    resolver: dialling.resolver,
    isKeptPublic: (server) => dialling.keptPublic.get(server) ?? false,
    onFrame: options.onFrame,
    warn,
    isWary: true,
    standsForMany: access.standsForMany,
    handler: async (request, link) => (await handler.promise)(request, link),
    pins: {
      get: (server) => store.trust.pinnedKey(server),
      set: (server, key) => store.commit(() => store.trust.pin(server, key)),
    },
  });
  hooks.onStop(() => endpoint.close());
  const app = deferred<RequestListener>();
  const web = publicHttpServer().on('request', async (request, response) => (await app.promise)(request, response));
  const isClosed = listen === 'none';
  const port = options.mount || isClosed ? 0 : await bind(endpoint, web, listen, options.port ?? DEFAULT_PORT);
  const url =
    advertised ??
    (isClosed ? keyAddress(identity.owner) : defaultAddress(listen, port, options.tls?.cert ? 'atps' : 'atp'));
  const offer = makeOffer(url, identity.owner);
  const entrance = webEntrance(endpoint.tunnels, offer);
  options.mount?.(entrance);

  const runtime = new Runtime({
    server: url,
    identity,
    store,
    randomBytes,
    transport: endpoint,
    clock,
    limits: options.limits,
    policy: options.policy,
    repositories: options.repositories,
    checksState: options.checksState,
    notesEveryCall: options.notesEveryCall,
    domains: {
      sandbox: new SandboxDomain(options.limits),
      trusted: options.debugging?.domain ?? new TrustedDomain(),
    },
    isNative: (bundle) => options.domain === 'trusted' || (role?.nativeBundles.includes(bundle) ?? false),
    loadCode: async (file) => (await import('../runtime/bundler/compile.ts')).compileAglet(file),
  });
  offerSites(runtime, sites);
  runtime.events.listen(onEvent);
  reloadConsent(runtime, store, hooks, warn);
  reloadSites(sites, runtime, hooks);
  measureRuntime(runtime, store, endpoint.traffic, hooks);
  for (const name of options.contexts ?? []) runtime.places.add(name);
  const { context } = runtime.operatorContext();
  for (const [key, value] of Object.entries(options.properties ?? {})) context.setProperty(key, value);

  const duties = await role?.start({
    runtime,
    clock,
    folder,
    hooks,
    store,
    dialling,
    transport: endpoint,
    options,
    sites,
  });
  const hookKeys = new HookKeys(store.notes('hook keys'), sites);
  const hook = indexNowRoute({ keys: hookKeys, host: sites, clock, hooks, warn });
  app.resolve(
    publicApp(
      [Router().use(entrance), health, hook, ...(duties ? [access.gate(duties.search), duties.router] : [])],
      warn,
    ).set('trust proxy', access.isProxy),
  );
  // It outlasts the runtime, so that commands under way get their answers.
  let closeControl: (() => Promise<void>) | undefined;
  hooks.onStop(() => closeControl?.());
  hooks.onStop(() => (hooks.isCrashing ? runtime.halt() : runtime.stop()));
  const started = runtime.start();
  handler.resolve(runtime.handler);
  await started;
  await duties?.onStarted?.();
  await collect(runtime, options, hooks);
  const commands = {
    ...agletCommands(runtime),
    ...recoveryCommands(runtime),
    ...auditCommands(runtime.audit),
    ...pairingCommands(runtime, store, endpoint),
    ...portCommands(runtime, store),
    ...webHostCommands(sites, (site, owner) => standingOf(runtime, store, site, owner)),
    ...dryRunCommands(sites, (owner) => runtime.policies.prospectOf(owner)),
    ...hookKeys.commands(hookAddress(options, port)),
    ...duties?.commands,
    ...hooks.commands,
    offer: async () => offer,
  };
  const isStopping = (): boolean => hooks.phase === 'stopping';
  const consoleEntrance = makeConsole({ runtime, store, folder, sites, commands }, isStopping);
  closeControl = await listenForCommands(folder, {
    commands: { ...commands, ...consoleEntrance.commands },
    entrance: consoleEntrance,
    hook,
    metrics,
    isStopping,
    port: options.control?.port,
  });
  hooks.phase = 'running';
  return { url, port, id: identity.owner, runtime, store, endpoint };
}

/** The hook is on both ports. A fixed control port is the better, since it needs no certificate and is always local. */
function hookAddress({ listen = '127.0.0.1', tls, control }: ServerOptions, port: number): string | undefined {
  if (control?.port) return `http://127.0.0.1:${control.port}${HOOK_PATH}`;
  if (port === 0 || tls?.only) return undefined;
  const host = listen === '0.0.0.0' || listen === '::' ? '127.0.0.1' : listen;
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}${HOOK_PATH}`;
}

/** A reload can add a server to dial. A link that is open is closed only by a stop. */
function collect({ reverseLinks }: Runtime, options: ServerOptions, hooks: Hooks): Promise<void> {
  let dialled: string[] = [];
  const dial = ({ collectFrom = [] }: ServerOptions): Promise<void> => {
    dialled = collectFrom;
    return reverseLinks.keepOpen(collectFrom);
  };
  const onlyAdds = ({ collectFrom }: ServerOptions): boolean => dialled.every((url) => collectFrom?.includes(url));
  hooks.onReload(['collectFrom'], (next) => () => dial(next), onlyAdds);
  return dial(options);
}
