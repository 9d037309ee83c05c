import { randomBytes } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import type { DomainName } from '../../../contexts/runtime/domains/domain.ts';
import type { AgletServer } from '../../../contexts/server/aglet-server.ts';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { startServer } from '../../../contexts/tools/embedding/index.ts';
import type { AgletProxy } from '../../../lib/index.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { Host } from './host.ts';

const RUNNER = fileURLToPath(new URL('runner.ts', import.meta.url));

/** Two hosts, and the owner of the aglets that visit them. The owner only starts each measurement and asks for its count. */
export class Rig {
  readonly hosts = [new Host(), new Host()];
  readonly ownerFolder = new DataFolder(scratchFolder());
  #owner!: AgletServer;

  static async use<Result>(domain: DomainName, work: (rig: Rig) => Promise<Result>): Promise<Result> {
    const rig = new Rig();
    try {
      await rig.#start(domain);
      return await work(rig);
    } finally {
      await Promise.all([rig.#owner?.stop(), ...rig.hosts.map((host) => host.stop('SIGKILL'))]);
    }
  }

  /** A new runner at that host. Its 1,000 characters of state are random, so that they hardly compress. */
  runnerAt(host: Host): Promise<AgletProxy> {
    return this.agletAt(host, RUNNER, 'Runner', randomBytes(750).toString('base64'));
  }

  async agletAt(host: Host, file: string, className: string, init: unknown): Promise<AgletProxy> {
    const aglet = await this.#owner.getAgletContext().createAglet(file, className, init);
    await aglet.dispatch(host.url);
    // Its sandbox starts after it has arrived. Any answer shows that it has, a refusal too.
    await aglet.sendMessage('hops').catch(() => {});
    return aglet;
  }

  proxyAt(host: Host, id: string): AgletProxy {
    return this.#owner.getAgletContext().getAgletProxy(host.url, id);
  }

  /** Of both hosts together. */
  async cpuMs(): Promise<number> {
    const [one, other] = await Promise.all(this.hosts.map((host) => host.usage()));
    return one.cpuMs + other.cpuMs;
  }

  async #start(domain: DomainName): Promise<void> {
    this.#owner = await startServer({ data: this.ownerFolder.path, port: 0, domain: 'trusted' });
    const keys = [this.#owner.id, ...this.hosts.map(({ id }) => id)];
    for (const host of this.hosts) await host.trust(keys, domain);
    await Promise.all(this.hosts.map((host) => host.start()));
  }
}
