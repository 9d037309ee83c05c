// The product as a contender: real processes of the built command, each with a new data folder.

import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { control } from '../../../contexts/tools/control/control-client.ts';
import { Run } from '../../support/command.ts';
import { freePort } from '../../support/free-port.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { cpuOf } from '../cpu.ts';
import { CONNECTIONS, type Contender, type Entrant, type Ground } from './contender.ts';
import { type Pages, wordsOf } from './pages.ts';
import { startWebServer } from './web-server.ts';

const SITE = 'https://site.example/';

export const crawler: Entrant = {
  name: 'Crawler',
  async start(ground) {
    const web = await startWebServer(ground.site);
    ground.atEnd(web.close);
    const site = `http://127.0.0.1:${await ground.link.reach('host', web.port)}/`;
    const indexer = new Server();
    await indexer.start('indexer', { port: 0, crawl: { delay: 0, connectionsPerHost: CONNECTIONS } }, ground);
    return watching(indexer, site, { pull: true }, web.pid);
  },
};

export const detectorIn = (domain: 'sandbox' | 'trusted'): Entrant => ({
  name: `Detector, ${domain}`,
  async start(ground) {
    const addressOf = async (end: 'host' | 'indexer'): Promise<{ port: number; advertise: string }> => {
      const port = await freePort();
      return { port, advertise: `atp://127.0.0.1:${await ground.link.reach(end, port)}` };
    };
    const [host, indexer] = [new Server(), new Server()];
    const [hostAddress, indexerAddress] = [await addressOf('host'), await addressOf('indexer')];
    const web = await startWebServer(ground.site);
    ground.atEnd(web.close);
    const offer = {
      sites: [{ url: SITE, source: ground.site.root, webServer: `http://127.0.0.1:${web.port}` }],
      trust: [{ key: indexer.folder.identity().owner, domain }],
    };
    await Promise.all([
      host.start('serve', { ...hostAddress, ...offer }, ground),
      indexer.start('indexer', indexerAddress, ground),
    ]);
    return { ...watching(indexer, SITE, { via: hostAddress.advertise }, host.pid), askedPid: web.pid };
  },
});

class Server {
  readonly folder = new DataFolder(scratchFolder());
  pid?: number;

  async start(command: 'serve' | 'indexer', settings: object, { atEnd }: Ground): Promise<void> {
    writeFiles(this.folder.path, { 'aglets.yaml': JSON.stringify(settings) });
    const run = new Run([command, '--data', this.folder.path, '--log-format', 'text']);
    atEnd(() => run.kill());
    this.pid = run.child.pid;
    await run.listening();
  }
}

/** A pass is a `sync`, which ends when search shows the result. The first includes the `watch`. */
function watching(indexer: Server, site: string, route: { via: string } | { pull: true }, hostPid?: number): Contender {
  const { folder } = indexer;
  const check = ([report]: { error?: string }[]): void => {
    if (report.error) throw new Error(report.error);
  };
  let isWatched = false;
  return {
    async pass() {
      if (!isWatched) check(await control(folder, 'watch', { sites: [site], schedule: 'manual', ...route }));
      isWatched = true;
      check(await control(folder, 'sync', { sites: [site], allowRemovals: true }));
    },
    async pages() {
      const pages: Pages = new Map();
      for (let after: string | undefined; ; ) {
        const batch = await control(folder, 'pages', { after });
        for (const page of batch) pages.set(page.url.slice(site.length), wordsOf(page));
        after = batch.at(-1)?.url;
        if (!after) return pages;
      }
    },
    hostPid,
    indexerCpu: () => cpuOf(indexer.pid),
  };
}
