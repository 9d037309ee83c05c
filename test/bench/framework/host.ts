import { once } from 'node:events';
import type { DomainName } from '../../../contexts/runtime/domains/domain.ts';
import { Store } from '../../../contexts/runtime/store/store.ts';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { Run } from '../../support/command.ts';
import { freePort } from '../../support/free-port.ts';
import { scratchFolder } from '../../support/scratch.ts';
import type { Build } from '../builds.ts';

export interface Usage {
  cpuMs: number;
  rss: number;
  heapUsed: number;
}

const PROBE = new URL('probe.mjs', import.meta.url);

/** `aglets serve` in a process of its own, with its store on disk. */
export class Host {
  readonly folder = new DataFolder(scratchFolder());
  readonly id: string;
  port = 0;
  #run!: Run;

  constructor(private readonly build: Build) {
    this.id = build.output('id', '--data', this.folder.path);
  }

  get url(): string {
    return `atp://127.0.0.1:${this.port}/`;
  }

  /** Run `work` as one transaction, while the server is stopped. */
  async edit(work: (store: Store) => void): Promise<void> {
    const store = new Store(this.folder.file('aglets.db'));
    await store.commit(() => work(store)).finally(() => store.close());
  }

  trust(key: string, domain: DomainName): void {
    const policy = ['--reach', 'any', '--aglets', '200000', '--clones', '200000'];
    this.build.output('trust', key, '--domain', domain, ...policy, '--data', this.folder.path);
  }

  /** Resolves to the milliseconds from the start of the process until it listens. */
  async start(): Promise<number> {
    this.port ||= await freePort();
    const start = performance.now();
    const env = { ...process.env, NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import ${PROBE}` };
    this.#run = new Run(
      ['serve', '--port', String(this.port), '--data', this.folder.path],
      { env },
      this.build.command,
    );
    await this.#run.listening();
    return performance.now() - start;
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    await this.#run?.kill(signal);
  }

  /** With `collect`, after a full garbage collection. */
  async usage(preparation: 'collect' | '' = ''): Promise<Usage> {
    const run = this.#run;
    const from = run.stdout.length;
    run.child.stdin.write(`${preparation}\n`);
    while (run.status === null && run.child.signalCode === null) {
      await Promise.race([once(run.child.stdout, 'data'), run.ended]);
      const answer = /^probe (.*)\n/m.exec(run.stdout.slice(from));
      if (answer) return JSON.parse(answer[1]);
    }
    throw new Error(`A server has ended: ${run.stderr.slice(-2000)}`);
  }
}
