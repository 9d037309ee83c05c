// The processes of the cluster benchmark, and what they use.
import path from 'node:path';
import { Database } from '../../../contexts/indexer/cluster/postgres/database.ts';
import { PostgresRepository } from '../../../contexts/indexer/cluster/postgres/postgres-repository.ts';
import type { SiteStatus } from '../../../contexts/indexer/reports/reports.ts';
import type { SearchResults } from '../../../contexts/indexer/search/search-index.ts';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { control } from '../../../contexts/tools/control/control-client.ts';
import { Run, spawnAglets } from '../../support/command.ts';
import { startOpenSearch } from '../../support/opensearch.ts';
import { startPostgres } from '../../support/postgres.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { cpuOf } from '../cpu.ts';
import type { GeneratedSite } from './generated-sites.ts';

export interface Server {
  name: string;
  run: Run;
  port: number;
  folder: DataFolder;
}

export const POLL_MS = 500;
/** With no progress for so long, the run has failed. */
export const STALL_MS = 180_000;
/** All the detectors share one sandbox, since they have one owner. */
const SANDBOX_MEMORY = '1GB';

export class Rig {
  host!: Server;
  /** Those that are alive. */
  members: Server[] = [];
  searchUrl = '';
  /** For reading without a member, which would first wait for the holder of a site. */
  repository!: PostgresRepository;
  #database!: Database;
  readonly #root = scratchFolder();
  readonly #runs = new Map<string, Run>();
  readonly #pids = new Map<string, number>();
  readonly #cpuOfDead = new Map<string, number>();
  readonly #closers: (() => Promise<unknown>)[] = [];

  async start(sites: GeneratedSite[]): Promise<void> {
    const offers = sites.flatMap((site) => ['--site', `${site.url}=${site.writeUnder(this.#root)}`]);
    const postgres = await startPostgres();
    this.#closers.push(() => postgres.close());
    const databaseUrl = await postgres.newDatabase();
    this.#database = await Database.open(databaseUrl);
    this.#closers.push(() => this.#database.close());
    this.repository = await PostgresRepository.open(this.#database);
    this.#pids.set('PostgreSQL', Number.parseInt(await this.ask("pg_read_file('postmaster.pid')"), 10));
    const engine = await startOpenSearch({ isLongLived: true });
    this.#closers.push(engine.close);
    this.searchUrl = engine.newUrl();
    this.#pids.set('OpenSearch', engine.pid);

    const indexer = ['indexer', '--database', databaseUrl, '--search', this.searchUrl];
    const key = path.join(this.#root, 'owner.key');
    this.members.push(await this.#serve('indexer 1', indexer));
    await this.#command('indexer 1', 'key', 'export', key);
    await this.#command('indexer 2', 'key', 'import', key);
    this.members.push(await this.#serve('indexer 2', indexer));
    const id = await this.#command('indexer 1', 'id');
    await this.#command('web host', 'trust', id, '--memory', SANDBOX_MEMORY);
    this.host = await this.#serve('web host', ['serve', ...offers]);
  }

  async kill(member: Server): Promise<void> {
    this.members = this.members.filter((other) => other !== member);
    this.#cpuOfDead.set(member.name, this.cpuSeconds()[member.name]);
    await member.run.kill('SIGKILL');
  }

  /** Through the public API of a live member. Undefined if that fails. */
  async search(parameters: Record<string, string>, turn = 0): Promise<SearchResults | undefined> {
    const { name, port } = this.members[turn % this.members.length];
    try {
      const response = await fetch(`http://127.0.0.1:${port}/api/search?${new URLSearchParams(parameters)}`);
      if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
      return (await response.json()) as SearchResults;
    } catch (error) {
      console.error(`A search at ${name} failed: ${error}`);
      return undefined;
    }
  }

  /** Of these sites, or of all. */
  statusOf(some?: SiteStatus[]): Promise<SiteStatus[]> {
    return control(this.members[0].folder, 'status', { sites: some?.map(({ site }) => site) });
  }

  /** The value of an SQL expression. */
  async ask(expression: string): Promise<string> {
    const [{ value }] = await this.#database.query<{ value: unknown }>(`SELECT ${expression} AS value`);
    return String(value);
  }

  cpuSeconds(): Record<string, number> {
    return Object.fromEntries([...this.#pids].map(([name, pid]) => [name, this.#cpuOfDead.get(name) ?? cpuOf(pid)]));
  }

  /** The end of what each server has printed. */
  logs(): string {
    return [...this.#runs].map(([name, run]) => `--- ${name}\n${(run.stdout + run.stderr).slice(-3000)}`).join('\n');
  }

  async close(): Promise<void> {
    for (const close of this.#closers.reverse()) await close();
  }

  async #serve(name: string, args: string[]): Promise<Server> {
    const folder = new DataFolder(path.join(this.#root, name));
    const run = new Run([...args, '--data', folder.path, '--port', '0', '--log-format', 'text']);
    this.#closers.push(() => run.kill('SIGKILL'));
    this.#runs.set(name, run);
    this.#pids.set(name, Number(run.child.pid));
    return { name, run, folder, port: await run.listening() };
  }

  async #command(name: string, ...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await spawnAglets(...args, '--data', path.join(this.#root, name));
    if (status !== 0) throw new Error(`aglets ${args[0]} failed: ${stderr}`);
    return stdout.trim();
  }
}

export const secondsSince = (time: number): number => (performance.now() - time) / 1000;

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
