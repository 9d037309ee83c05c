import { isIPv6 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandUnknownOpts } from 'commander';
import { messageOf } from '../../../../lib/error-record.ts';
import { shellWord } from '../../../common/shell-word.ts';
import { deferred } from '../../../common/time/deferred.ts';
import type { AgletServer } from '../../../server/aglet-server.ts';
import type { DataFolder } from '../../../server/data-folder.ts';
import { Hooks } from '../../../server/hooks.ts';
import type { SiteOffer } from '../../../sites/sources/locations.ts';
import { doubtsAbout } from '../../config/doubts.ts';
import { type ConfigCommands, LiveSettings } from '../../config/live-settings.ts';
import { FlagError } from '../../config/load.ts';
import { fail, ProgressLine, printJson } from '../../terminal/terminal.ts';
import { type CommonOptions, folderOf } from '../options.ts';
import { describeReload } from '../reports/reload-report.ts';
import { suitEngineTo } from './engine-settings.ts';
import { flagsGiven, refuseFlag, type ServerKind } from './server-flags.ts';
import { ServerLog } from './server-log.ts';
import { listenToSignals } from './signals.ts';

export type RunOptions = CommonOptions & { config?: string };

export interface RunningServer {
  server: AgletServer;
  folder: DataFolder;
  settings: LiveSettings;
  log: ServerLog;
  /** Aborted when the server is told to stop. */
  stopping: AbortSignal;
  /** Logs that it is ready. With `--json` it prints the one value, which gets `more` too. */
  announce(more?: object): void;
}

/** What a command such as `up` adds to a plain server. */
export interface Errand {
  defaults?: Record<string, unknown>;
  /** Offered as if by `--site`. */
  sites?: SiteOffer[];
  sandboxesDetector?: boolean;
  /** For other commands to suggest, once the server has stopped. */
  startCommand?: string;
  /** A warning that does not apply, and is not logged. */
  needlessWarning?: string;
  /** It must call `announce`. The log is hushed until it ends, and if it fails the server stops. */
  run(running: RunningServer): Promise<void>;
}

/** Run a server in this process, until it is told to stop. */
export async function runServer(
  kind: ServerKind,
  options: RunOptions,
  command: CommandUnknownOpts,
  errand?: Errand,
): Promise<void> {
  const folder = folderOf(options);
  const settings = await settingsFor(options, command, errand);
  // Under --json, standard output is for the one value.
  const log = new ServerLog(() => settings.inForce.log, options.json ? 'stderr' : 'stdout');
  if (errand) log.hush();
  const started = deferred<AgletServer>();
  const hooks = new Hooks();
  const commands = configCommands(settings, started.promise, log, hooks);
  Object.assign(hooks.commands, commands);
  // A failure has been logged.
  const signals = listenToSignals(() => void commands.reload({}).catch(() => {}));
  const stopping = new AbortController();
  void signals.stop.then(() => stopping.abort());
  const cutShort = Promise.race([
    signals.hurry.then(() => 'on a second signal'),
    signals.stop.then(() => sleep(settings.inForce.stopTimeout, 'at the end of stopTimeout')),
  ]);
  void cutShort.then((when) => exitAtOnce(when, folder, log));

  const { startWithConsole } = await import('../../console/start-with-console.ts');
  const role =
    kind === 'indexer'
      ? (await import('../../indexer/indexer-role.ts')).indexerRole({ sandboxesDetector: errand?.sandboxesDetector })
      : undefined;
  const server = await startWithConsole(
    {
      ...settings.options,
      data: folder.path,
      onEvent: (event) => {
        if (!event.text || event.text !== errand?.needlessWarning) log.event(event);
      },
      onFrame: (frame) => log.frame(frame),
    },
    role,
    hooks,
  );
  started.resolve(server);
  suitEngineTo(settings);
  folder.noteStartCommand(errand?.startCommand);
  const announce = (more?: object): void => {
    log.releaseWarnings();
    logStart(kind, server, settings, folder, log);
    if (options.json) printJson({ url: server.url, port: server.port, id: server.id, ...more });
  };
  try {
    await Promise.race([
      errand ? errand.run({ server, folder, settings, log, stopping: stopping.signal, announce }) : announce(),
      signals.stop,
    ]);
  } catch (error) {
    new ProgressLine().clear();
    fail(messageOf(error));
    await server.stop();
    process.exit();
  }
  if (errand) new ProgressLine().clear();
  log.releaseWarnings();
  log.isHushed = false;

  await signals.stop;
  log.line('info', 'Stopping: aglets are deactivated, and go on at the next start. A second signal ends it at once.');
  await server.stop();
  log.line('info', 'Stopped.');
  // Commands that were still waiting for something have nobody to answer now.
  process.exit();
}

export function settingsFor(
  options: RunOptions,
  command: CommandUnknownOpts,
  { defaults, sites }: Partial<Errand> = {},
): Promise<LiveSettings> {
  const flags = { ...flagsGiven(command), ...(sites && { sites }) };
  return LiveSettings.load({ data: folderOf(options).path, file: options.config, flags, defaults }).catch((error) =>
    error instanceof FlagError ? refuseFlag(command, error.setting, error.message) : Promise.reject(error),
  );
}

function logStart(
  kind: ServerKind,
  server: AgletServer,
  settings: LiveSettings,
  { path }: DataFolder,
  log: ServerLog,
): void {
  const { listen, sites, collectFrom } = settings.inForce;
  const { url, port, id } = server;
  const address = `${isIPv6(listen) ? `[${listen}]` : listen}:${port}`;
  const alias = url === `atp://${address}` ? '' : `, known to others as ${url}`;
  log.line('info', `Data in ${path}; id ${id}`);
  if (settings.file) log.line('info', `Settings from ${settings.file}`);
  for (const { url: site, source } of sites) log.line('info', `Offering ${site} from ${source}`, { site });
  for (const doubt of doubtsAbout(settings.inForce)) log.line('warn', doubt);
  if (collectFrom.length > 0)
    for (const { url: site } of sites)
      log.line('info', `On the indexer, run: aglets watch ${shellWord(site)} --via ${id}`);
  if (listen === 'none') {
    if (collectFrom.length === 0)
      log.line('warn', 'No other server can reach this one. Give --collect-from, or a --listen address.');
    log.always('Aglet server listening on atp:// connections that it dials itself, with no port open', { url, id });
    return;
  }
  if (kind === 'indexer' && settings.inForce.publicSearch) log.line('info', `Search at http://${address}/`);
  log.always(`${kind === 'indexer' ? 'Indexer' : 'Aglet server'} listening on atp://${address}${alias}`, { url, id });
}

function configCommands(
  settings: LiveSettings,
  server: Promise<AgletServer>,
  log: ServerLog,
  hooks: Hooks,
): ConfigCommands {
  let hasFailed = false;
  const help = '1 if the last reload of the config file was refused, else 0.';
  hooks.measure({ name: 'reload_failed', help, read: () => Number(hasFailed) });
  return {
    config: () => settings.report(),
    async reload() {
      try {
        const outcome = await settings.reload(await server);
        hasFailed = false;
        suitEngineTo(settings);
        log.line(outcome.needRestart.length > 0 ? 'warn' : 'info', describeReload(outcome), {
          ...outcome,
          doubts: undefined,
        });
        for (const doubt of outcome.doubts) log.line('warn', doubt);
        return outcome;
      } catch (error) {
        hasFailed = true;
        const text = `The settings were not reloaded.\n${messageOf(error)}`;
        log.line('error', text);
        throw new Error(text);
      }
    },
  };
}

/** The store is made for worse: each aglet goes on from its last checkpoint, and each hand-over is settled. */
function exitAtOnce(when: string, folder: DataFolder, log: ServerLog): never {
  log.line('warn', `Stopped at once, ${when}. Aglets that were busy go on from their last checkpoints.`);
  if (folder.controlAddress()?.pid === process.pid) folder.publishControlAddress(undefined);
  process.exit(1);
}
