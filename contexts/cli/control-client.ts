import http from 'node:http';
import readline from 'node:readline';
import type { ConfigCommands } from '../config/live-settings.ts';
import type { ConsoleCommands } from '../console/entrance.ts';
import type { DiscoveryCommands } from '../crawler/discovery/discovery-commands.ts';
import type { ExplainCommands } from '../crawler/regions/explanation.ts';
import type { RegionCommands } from '../crawler/regions/region-commands.ts';
import type { ClusterCommands } from '../indexer/cluster/cluster-commands.ts';
import type { FeedCommands } from '../indexer/feeds/feed-commands.ts';
import type { IndexerCommands } from '../indexer/indexer-commands.ts';
import type { ProfileCommands } from '../indexer/profiles/profile-commands.ts';
import type { AgletCommands } from '../server/control/aglet-commands.ts';
import type { AuditCommands } from '../server/control/audit-commands.ts';
import type { PortCommands } from '../server/control/port-commands.ts';
import type { RecoveryCommands } from '../server/control/recovery-commands.ts';
import type { ControlLine } from '../server/control-protocol.ts';
import type { ControlAddress, DataFolder } from '../server/data-folder.ts';
import type { OfferCommands } from '../server/network/web-entrance.ts';
import { shellWord } from '../shell-word.ts';
import type { DryRunCommands } from '../web-host/commands/dry-run-command.ts';
import type { WebHostCommands } from '../web-host/commands/web-host-commands.ts';
import { framesOf } from './event-log.ts';

type Commands = AgletCommands &
  AuditCommands &
  ClusterCommands &
  ConfigCommands &
  ConsoleCommands &
  DiscoveryCommands &
  DryRunCommands &
  ExplainCommands &
  FeedCommands &
  IndexerCommands &
  RecoveryCommands &
  RegionCommands &
  ProfileCommands &
  OfferCommands &
  PortCommands &
  WebHostCommands;

const INDEXER_COMMANDS: (keyof Commands)[] = [
  'watch',
  'unwatch',
  'status',
  'preview',
  'sync',
  'pages',
  'changes',
  'search',
  'members',
  'reindex',
  'seed',
  'unseed',
  'addScope',
  'removeScope',
  'scope',
  'candidates',
  'regions',
  'region',
  'addRegion',
  'removeRegion',
  'trimRegion',
  'importRegions',
  'explain',
  'newProfile',
  'profiles',
  'profile',
  'setInterests',
  'deleteProfile',
  'personalSearch',
];
const FEED_COMMANDS: (keyof Commands)[] = [
  'follow',
  'revision',
  'addToken',
  'tokens',
  'revokeToken',
  'addWebhook',
  'addIndexNow',
  'subscribers',
  'removeSubscriber',
  'resumeSubscriber',
];

/** The command was not begun, since no server on that folder takes any. */
export class NoServer extends Error {}

/** Have the server on that folder carry out a command. */
export async function control<Name extends keyof Commands>(
  folder: DataFolder,
  name: Name,
  args: Parameters<Commands[Name]>[0],
  onProgress: (text: string) => void = () => {},
  onItem: (item: unknown) => void = () => {},
): Promise<Awaited<ReturnType<Commands[Name]>>> {
  const address = folder.controlAddress();
  const response = address && (await post(address, name, args).catch(() => undefined));
  const start = `aglets ${[...INDEXER_COMMANDS, ...FEED_COMMANDS].includes(name) ? 'indexer' : 'serve'} --data ${shellWord(folder.path)}`;
  if (response?.statusCode !== 200) {
    response?.destroy();
    if (response?.statusCode === 503)
      throw new NoServer(`The server on ${folder.path} is stopping. Start it again with: ${start}`);
    if (response?.statusCode === 404 && (name === 'config' || name === 'reload'))
      throw new Error(`The server on ${folder.path} runs inside a program, which gives it its settings.`);
    if (response?.statusCode === 404)
      throw new Error(`The server on ${folder.path} is not an indexer. Stop it, and run: ${start}`);
    throw new NoServer(`No server is running on ${folder.path}. Start one with: ${start}`);
  }

  let last: ControlLine | undefined;
  try {
    for await (const text of readline.createInterface({ input: response })) {
      const line: ControlLine = JSON.parse(text);
      if ('progress' in line) onProgress(line.progress);
      else if ('item' in line) onItem(line.item);
      else last = line;
    }
  } catch {
    // The connection broke, which the missing last line shows too.
  }
  if (!last) throw new Error(`The server on ${folder.path} stopped before it answered. What it had stored is safe.`);
  if ('error' in last) throw new Error(last.error.message + framesOf(last.error));
  return (last as { result: never }).result;
}

function post({ port, secret }: ControlAddress, name: string, args: unknown): Promise<http.IncomingMessage> {
  const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };
  return new Promise((resolve, reject) => {
    http
      .request({ host: '127.0.0.1', port, path: `/${name}`, method: 'POST', headers, agent: false }, resolve)
      .on('error', reject)
      .end(JSON.stringify(args));
  });
}
