import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freePort } from './free-port.ts';
import { needs } from './needs.ts';
import { eventually } from './scratch.ts';

const PREFIX = process.env.AGLETS_OPENSEARCH ?? '/opt/opensearch';
const INSTALLED = path.join(PREFIX, 'libexec/opensearch');
const RUNNING_URL = process.env.AGLETS_OPENSEARCH_URL;
const MODULES = ['analysis-common', 'lang-painless', 'transport-netty4'];
const NOBODY = 65_534;
const START_LIMIT_MS = 120_000;
/** Small, so that tests meet the limit. A server at $AGLETS_OPENSEARCH_URL needs this `http.max_content_length` too. */
export const MAX_REQUEST_BYTES = 2 ** 20;

/** Runs a command until stdin closes, as it does however this process ends. Then nothing is left. */
const KEEPER = `"$@" >log 2>&1 & echo $!; read _; kill -9 $!; wait; rm -rf "$PWD"`;
/** They halve the cost of a start, and cost speed in the long run. */
const SHORT_LIFE_FLAGS = [
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:+UnlockDiagnosticVMOptions',
  '-XX:-BytecodeVerificationRemote',
];

const LOGGING = `
appender.console.type = Console
appender.console.name = console
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console`;

export interface TestOpenSearch {
  url: string;
  /** The URL with the name of an index that nobody has used. */
  newUrl(): string;
}

export interface StartedOpenSearch extends TestOpenSearch {
  pid: number;
  close(): Promise<void>;
}

/** A server of its own: one node on loopback, in a temporary folder, and not as root. */
export async function startOpenSearch({ isLongLived = false } = {}): Promise<StartedOpenSearch> {
  const port = await freePort();
  const home = makeHome(port, isLongLived);
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, home]);

  // Its own group, so that a Ctrl-C does not end the keeper before it has cleared up.
  const keeper = spawn('sh', ['-c', KEEPER, 'sh', ...javaCommand(home, isLongLived)], {
    cwd: home,
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
    ...user,
  });
  const exited = once(keeper, 'exit');
  const pid = Number(String(await once(keeper.stdout, 'data')));
  const close = async (): Promise<void> => {
    keeper.stdin.end();
    await exited;
  };

  const url = `http://127.0.0.1:${port}`;
  const log = (): string => fs.readFileSync(path.join(home, 'log'), 'utf8');
  const isUp = await eventually(async () => {
    if (/^Exception in thread|StartupException|^Error/m.test(log())) return false;
    const health = await fetch(`${url}/_cluster/health?wait_for_status=green`);
    if (!health.ok) throw new Error(await health.text());
    return true;
  }, START_LIMIT_MS).catch(() => false);
  if (isUp) return { url, newUrl: () => withNewIndex(url), pid, close };
  const failure = new Error(`OpenSearch did not start:\n${log()}`);
  await close();
  throw failure;
}

/** Call it first in a `describe`. It uses the server at $AGLETS_OPENSEARCH_URL, or else starts one for the block. */
export function useOpenSearch(): TestOpenSearch {
  needs(
    RUNNING_URL || fs.existsSync(INSTALLED),
    `OpenSearch (micromamba create -y -p ${PREFIX} -c conda-forge opensearch; $AGLETS_OPENSEARCH names another place)`,
  );
  const server: TestOpenSearch = { url: RUNNING_URL ?? '', newUrl: () => withNewIndex(server.url) };
  let started: StartedOpenSearch | undefined;
  before('start OpenSearch', async function () {
    if (RUNNING_URL) return;
    this.timeout(START_LIMIT_MS + 10_000);
    started = await startOpenSearch();
    server.url = started.url;
  });
  after('stop OpenSearch', () => started?.close());
  return server;
}

function withNewIndex(url: string): string {
  return `${url}/test-${randomBytes(6).toString('hex')}`;
}

function makeHome(port: number, isLongLived: boolean): string {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'aglets-opensearch-'));
  for (const folder of ['config', 'plugins']) fs.mkdirSync(path.join(home, folder));
  for (const part of MODULES.map((name) => `modules/${name}`))
    fs.cpSync(path.join(INSTALLED, part), path.join(home, part), { recursive: true });
  const settings = {
    'discovery.type': 'single-node',
    'network.host': '127.0.0.1',
    'http.port': port,
    ...(isLongLived ? {} : { 'http.max_content_length': `${MAX_REQUEST_BYTES}b` }),
    'transport.port': 0,
    'cluster.routing.allocation.disk.threshold_enabled': false,
  };
  fs.writeFileSync(path.join(home, 'config/opensearch.yml'), JSON.stringify(settings));
  fs.writeFileSync(path.join(home, 'config/log4j2.properties'), LOGGING);
  return home;
}

/** Not `bin/opensearch`, which starts four other JVMs first, and an agent that rewrites classes as they load. */
function javaCommand(home: string, isLongLived: boolean): string[] {
  return [
    path.join(PREFIX, 'lib/jvm/bin/java'),
    ...['-Xms512m', '-Xmx512m', '-XX:-UsePerfData', '--enable-native-access=ALL-UNNAMED'],
    ...(isLongLived ? [] : SHORT_LIFE_FLAGS),
    ...['java.io.tmpdir', 'jna.tmpdir', 'opensearch.path.home'].map((name) => `-D${name}=${home}`),
    `-Dopensearch.path.conf=${home}/config`,
    '-Dopensearch.distribution.type=tar',
    '-Dlog4j2.disable.jmx=true',
    ...['-cp', `${INSTALLED}/lib/*:${agentLibrary()}`],
    'org.opensearch.bootstrap.OpenSearch',
  ];
}

/** The server refers to it even without the agent. */
function agentLibrary(): string {
  const folder = path.join(INSTALLED, 'agent');
  return path.join(folder, fs.readdirSync(folder).find((name) => name.includes('bootstrap')) ?? '');
}
