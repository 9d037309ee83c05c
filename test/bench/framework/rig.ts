import { fileURLToPath } from 'node:url';
import type { DomainName } from '../../../contexts/runtime/domains/domain.ts';
import type { AgletServer } from '../../../contexts/server/aglet-server.ts';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import type * as embedding from '../../../contexts/tools/embedding/index.ts';
import type * as lib from '../../../lib/index.ts';
import { scratchFolder } from '../../support/scratch.ts';
import type { Build } from '../builds.ts';
import { Host } from './host.ts';

const RUNNER = fileURLToPath(new URL('runner.ts', import.meta.url));

export type RunnerClass = 'Runner' | 'QuickRunner';

/** Two hosts, and the owner of the aglets that visit them. The owner only starts each measurement and asks for its count. */
export class Rig {
  readonly hosts: Host[];
  readonly ownerFolder = new DataFolder(scratchFolder());
  #owner!: AgletServer;
  #lib!: typeof lib;

  private constructor(build: Build) {
    this.hosts = [new Host(build), new Host(build)];
  }

  static async use<Result>(build: Build, domain: DomainName, work: (rig: Rig) => Promise<Result>): Promise<Result> {
    const rig = new Rig(build);
    try {
      await rig.#start(build, domain);
      return await work(rig);
    } finally {
      await Promise.all([rig.#owner?.stop(), ...rig.hosts.map((host) => host.stop('SIGKILL'))]);
    }
  }

  /** Each build knows only its own class of messages. */
  message(kind: string, arg: unknown): lib.Message {
    return new this.#lib.Message(kind, arg);
  }

  runnerAt(host: Host, className: RunnerClass = 'Runner'): Promise<lib.AgletProxy> {
    return this.agletAt(host, RUNNER, className);
  }

  async agletAt(host: Host, file: string, className: string, init?: unknown): Promise<lib.AgletProxy> {
    const aglet = await this.#owner.getAgletContext().createAglet(file, className, init);
    await aglet.dispatch(host.url);
    // Its sandbox starts after it has arrived. Any answer shows that it has, a refusal too.
    await aglet.sendMessage('hops').catch(() => {});
    return aglet;
  }

  proxyAt(host: Host, id: string): lib.AgletProxy {
    return this.#owner.getAgletContext().getAgletProxy(host.url, id);
  }

  /** Of both hosts together. */
  async cpuMs(): Promise<number> {
    const [one, other] = await Promise.all(this.hosts.map((host) => host.usage()));
    return one.cpuMs + other.cpuMs;
  }

  async #start(build: Build, domain: DomainName): Promise<void> {
    this.#lib = await build.import<typeof lib>('.');
    const { startServer } = await build.import<typeof embedding>('./server');
    this.#owner = await startServer({ data: this.ownerFolder.path, port: 0, domain: 'trusted' });
    const [one, other] = this.hosts;
    for (const key of [this.#owner.id, other.id]) one.trust(key, domain);
    for (const key of [this.#owner.id, one.id]) other.trust(key, domain);
    await Promise.all(this.hosts.map((host) => host.start()));
  }
}
