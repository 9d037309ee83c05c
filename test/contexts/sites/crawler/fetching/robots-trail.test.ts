import { createServer } from 'node:http';
import { expect } from 'chai';
import { webService } from '../../../../../contexts/indexer/steering/discovery/web-service.ts';
import type { Reach } from '../../../../../contexts/sites/crawler/fetching/fetcher.ts';
import { WebChannel } from '../../../../../contexts/sites/crawler/fetching/web-channel.ts';
import { WebServerSite } from '../../../../../contexts/sites/sources/web-server/web-server-site.ts';
import { useWebServers } from '../../../../support/indexing.ts';
import { rejectionOf } from '../../../../support/scratch.ts';
import { useFetchers } from '../support.ts';

const RULES = 'User-agent: *\nDisallow: /';
/** All names lead to one listener. Only those that begin with `inner` do so as a private address. */
const resolver = {
  resolve: async (name: string) => [
    name.startsWith('inner') ? { address: '127.0.0.1', family: 4 } : { address: '::ffff:127.0.0.1', family: 6 },
  ],
  isPrivate: (address: string) => address === '127.0.0.1',
};

describe('a robots.txt that redirects to other hosts', () => {
  const listen = useWebServers();
  const open = useFetchers();

  /** Each host sends on to the next, and the last has the rules. Only the first is in scope. */
  async function trailOf(reach: Reach, ...names: string[]) {
    const asked: string[] = [];
    const server = createServer(({ headers }, response) => {
      const name = headers.host?.split('.')[0] as string;
      const next = names[names.indexOf(name) + 1];
      asked.push(name);
      if (next) response.writeHead(302, { location: `http://${next}.test:${port}/any/path?of=${name}` });
      response.end(RULES);
    });
    const { port } = new URL(await listen(server));
    const site = `http://${names[0]}.test:${port}/`;
    const fetcher = open({}, { resolver });
    fetcher.allow(({ origin }) => (`${origin}/` === site ? reach : undefined));
    const served = new WebServerSite(site, new WebChannel(site, fetcher));
    return { site, fetcher, asked, read: async () => Buffer.from(await served.fetchRobots()).toString() };
  }

  it('is followed for five hops, by a crawl and by a probe, and widens the scope for nothing else', async () => {
    const { site, fetcher, read } = await trailOf('public', 'site', 'a', 'b', 'c', 'd', 'e');
    expect([await read(), await read()]).to.eql([RULES, RULES]);
    const web = webService(fetcher, { run: async () => [] });
    expect(await web.checkRobots(site)).to.include({ outcome: 'answered', isAllowed: false });
    expect(await web.get(site.replace('site', 'e'))).to.include({ outcome: 'out-of-scope' });
  });

  it('leads from a private site to private and public hosts', async () => {
    expect(await (await trailOf('named', 'inner1', 'inner2', 'inner3', 'a')).read()).to.equal(RULES);
  });

  it('leads to no private address once it has been at a public one', async () => {
    for (const { read, asked } of [
      await trailOf('public', 'a', 'inner2'),
      await trailOf('named', 'inner1', 'a', 'inner2'),
    ]) {
      expect((await rejectionOf(read())).message).to.include('leads to a private address');
      expect(asked.at(-1)).to.equal('a');
    }
  });
});
