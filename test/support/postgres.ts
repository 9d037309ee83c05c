import { type ChildProcess, execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { freePort } from './free-port.ts';
import { needs } from './needs.ts';
import { eventually } from './scratch.ts';

const DEBIAN = '/usr/lib/postgresql';
const WANTED = 'PostgreSQL (apt-get install postgresql)';

/** The user `aglets` needs no password. Any other does. */
const ACCESS = 'host all aglets 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n';

/** Its input ends when the test process does, however that dies. Then it ends the server, frozen or not. */
const UNDERTAKER = `
  read _
  if pid=$(head -n 1 "$0/postmaster.pid"); then
    kill -QUIT $pid; kill -CONT $pid $(cat /proc/$pid/task/$pid/children)
    for _ in $(seq 100); do [ -e "$0/postmaster.pid" ] && sleep 0.1; done
  fi
  rm -rf "$0"`;

function findPrograms(): string | undefined {
  const versions = fs.existsSync(DEBIAN) ? fs.readdirSync(DEBIAN).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [...versions.map((each) => `${DEBIAN}/${each}/bin`), ...(process.env.PATH ?? '').split(':')];
  return folders.find((folder) => ['initdb', 'postgres'].every((name) => fs.existsSync(path.join(folder, name))));
}

/** PostgreSQL refuses to run as root. */
function account(): { uid: number; gid: number } | undefined {
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody']));
  return process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined;
}

/** A PostgreSQL server of its own, on loopback. */
class TestPostgres {
  port = 0;
  readonly #programs = findPrograms();
  readonly #settings: string[];
  #folder = '';
  #server: ChildProcess | undefined;
  #undertaker: ChildProcess | undefined;
  #frozen: number[] = [];
  #databases = 0;

  constructor(settings: string[]) {
    this.#settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', ...settings];
  }

  async create(): Promise<void> {
    if (!this.#programs) throw new Error(`This needs ${WANTED}.`);
    const owner = account();
    this.#folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aglets-postgres-'));
    if (owner) fs.chownSync(this.#folder, owner.uid, owner.gid);
    this.#undertaker = spawn('sh', ['-c', UNDERTAKER, this.#folder], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    const flags = ['-D', this.#folder, '-U', 'aglets', '-E', 'UTF8', '--no-locale', '--no-sync'];
    await promisify(execFile)(`${this.#programs}/initdb`, flags, { ...owner, cwd: this.#folder });
    fs.writeFileSync(`${this.#folder}/pg_hba.conf`, ACCESS);
    this.port = await freePort();
    await this.start();
  }

  /** The URL of a new, empty database. `options` are those of CREATE DATABASE. */
  async newDatabase(options = ''): Promise<string> {
    const name = `test_${++this.#databases}`;
    await this.#run(`CREATE DATABASE ${name} ${options}`);
    return this.#urlOf(name);
  }

  /** Plain SQL that any client can run, without psql's own commands. */
  async dump(url: string): Promise<string> {
    const flags = ['--inserts', '--no-owner', '--no-privileges', url];
    const { stdout } = await promisify(execFile)(`${this.#programs}/pg_dump`, flags);
    return stdout.replace(/^\\(un)?restrict .*\n/gm, '');
  }

  /** Starts it again, with the same port and data. Does nothing if it runs. */
  async start(): Promise<void> {
    if (this.#server) return;
    const logFile = `${this.#folder}/server.log`;
    const log = fs.openSync(logFile, 'a');
    const flags = ['-D', this.#folder, '-p', String(this.port), ...this.#settings.flatMap((each) => ['-c', each])];
    const server = spawn(`${this.#programs}/postgres`, flags, {
      ...account(),
      cwd: this.#folder,
      stdio: ['ignore', log, log],
    });
    fs.closeSync(log);
    this.#server = server;
    await eventually(() => server.exitCode === null && this.#run('SELECT'));
    if (server.exitCode !== null) throw new Error(fs.readFileSync(logFile, 'utf8'));
  }

  /** Ends its connections and shuts it down. */
  async stop(): Promise<void> {
    this.thaw();
    if (this.#server?.kill('SIGINT')) await once(this.#server, 'exit');
    this.#server = undefined;
  }

  /** Its connections stay open, but nothing answers. */
  freeze(): void {
    const pid = this.#server?.pid;
    if (!pid) throw new Error('PostgreSQL is not running.');
    process.kill(pid, 'SIGSTOP');
    const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
    // The parent comes last: while it is frozen, a child that has ended keeps its id.
    this.#frozen = [...children.map(Number), pid];
    for (const each of this.#frozen) process.kill(each, 'SIGSTOP');
  }

  thaw(): void {
    for (const pid of this.#frozen.splice(0)) process.kill(pid, 'SIGCONT');
  }

  /** Stops it for good and removes its files. */
  async close(): Promise<void> {
    const undertaker = this.#undertaker;
    this.#undertaker = undefined;
    undertaker?.stdin?.end();
    if (undertaker) await once(undertaker, 'exit');
  }

  #urlOf(database: string): string {
    return `postgres://aglets@127.0.0.1:${this.port}/${database}`;
  }

  async #run(sql: string): Promise<void> {
    const client = new pg.Client(this.#urlOf('postgres'));
    await client.connect();
    await client.query(sql).finally(() => client.end());
  }
}

/** With PostgreSQL's own defaults, but for `settings` such as `shared_buffers=512MB`. */
export async function startPostgres(settings: string[] = []): Promise<TestPostgres> {
  const postgres = new TestPostgres(settings);
  await postgres.create();
  return postgres;
}

/** Call it first in a `describe`. One server serves the block, and runs again after a test that stopped or froze it. */
export function usePostgres(): TestPostgres {
  needs(findPrograms(), WANTED);
  const postgres = new TestPostgres(['fsync=off', 'shared_buffers=32MB']);
  before(() => postgres.create());
  afterEach(() => {
    postgres.thaw();
    return postgres.start();
  });
  after(() => postgres.close());
  return postgres;
}
