import { createServer, type RequestListener } from 'node:http';
import zlib from 'node:zlib';
import { expect } from 'chai';
import { webService } from '../../../../../contexts/indexer/steering/discovery/web-service.ts';
import type { FetchError, Hold, Observation } from '../../../../../contexts/sites/crawler/fetching/fetcher.ts';
import { LONGEST_RETRY_AFTER_MS } from '../../../../../contexts/sites/crawler/fetching/host-limits.ts';
import { parseContact } from '../../../../../contexts/sites/crawler/settings.ts';
import { tryCrawling } from '../../../../../contexts/sites/crawler/trial.ts';
import { useWebServers } from '../../../../support/indexing.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { LOOPBACK, useFetchers } from '../support.ts';

const faultOf = async (request: Promise<unknown>) => ((await rejectionOf(request)) as FetchError).code;

describe('the gate for requests to the web', () => {
  const listen = useWebServers();
  const open = useFetchers();
  const serve = (answer: RequestListener) => listen(createServer(answer));

  it('names its operator, unpacks within bounds, and follows no redirect', async () => {
    const origin = await serve(({ url, headers }, response) => {
      if (url === '/away') return void response.writeHead(302, { location: '/' }).end();
      const text = url === '/huge' ? ' '.repeat(2_000_000) : `${headers['user-agent']}`;
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(zlib.gzipSync(text));
    });
    const fetcher = open({ contact: parseContact(' bot@example.org ') });
    expect(String((await fetcher.get(origin)).body)).to.equal('aglets (+mailto:bot@example.org)');
    expect(await faultOf(fetcher.get(`${origin}/huge`))).to.equal('too-large');
    expect((await fetcher.get(`${origin}/away`)).status).to.equal(302);
    expect(() => parseContact('me\r\nx-more: 1')).to.throw('Give a web address');
  });

  it('takes a 304 that states the length of the page', async () => {
    const origin = await serve((_, response) => response.writeHead(304, { 'content-length': 50 }).end());
    expect((await open().get(origin)).status).to.equal(304);
  });

  it('gives up on answers that stall or are cut short, and tells its observers', async () => {
    const origin = await serve(({ url }, response) => {
      if (url === '/fine') response.end();
      else if (url !== '/silent') response.write('half', () => url === '/cut' && response.destroy());
    });
    const fetcher = open();
    const seen: Observation[] = [];
    fetcher.observe((observation) => seen.push(observation));
    await fetcher.get(`${origin}/fine`);
    expect(await faultOf(fetcher.get(`${origin}/cut`))).to.equal('network');
    for (const path of ['/silent', '/stalled'])
      expect(await faultOf(fetcher.get(origin + path, { timeLimitMs: 50 }))).to.equal('timeout');
    expect(seen.map(({ outcome }) => outcome)).to.eql(['answered', 'network', 'timeout', 'timeout']);
  });

  it('goes on keeping to a Crawl-delay that an aglet or a trial has read', async () => {
    let seconds = 120;
    const answer: RequestListener = (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`User-agent: *\nCrawl-delay: ${seconds}`);
    const [scouted, probed, tried] = await Promise.all([serve(answer), serve(answer), serve(answer)]);
    const fetcher = open();
    const web = webService(fetcher, { run: async (_job, _site, urls) => urls });
    expect(await web.checkRobots(scouted)).to.include({ crawlDelayMs: 120_000 });
    await web.checkRobots(probed, { longestDelayMs: 30_000 });
    seconds = 0.01;
    await tryCrawling(`${tried}/`, 'named', fetcher);
    expect([scouted, probed, tried].map((origin) => fetcher.stateOf(origin).delayMs)).to.eql([120_000, 30_000, 10]);
  });

  it('keeps to the limits for each host and overall', async () => {
    const unanswered: (() => void)[] = [];
    const origins = await Promise.all([1, 2].map(() => serve((_, response) => unanswered.push(() => response.end()))));
    const fetcher = open({ connectionsPerHost: 3, connections: 4 });
    const replies = origins.flatMap((origin) => [1, 2, 3, 4].map(() => fetcher.get(origin)));
    expect(origins.map((origin) => fetcher.stateOf(origin).active)).to.eql([3, 1]);
    for (const _round of [1, 2]) {
      await eventually(() => expect(unanswered).to.have.length(4));
      for (const answer of unanswered.splice(0)) answer();
    }
    await Promise.all(replies);
  });

  it('sends one request at a time to a host that has a pause, of which the longest counts', async () => {
    const origin = await serve((_, response) => response.end());
    const fetcher = open({ delay: 60_000 });
    await fetcher.get(origin);
    const second = fetcher.get(origin);
    fetcher.slow(origin, 'robots.txt', 30_000);
    fetcher.setDelay(origin, 'a watch', 0);
    expect(fetcher.stateOf(origin)).to.include({ delayMs: 30_000, connections: 1, active: 0, waiting: 1 });
    fetcher.slow(origin, 'robots.txt', 20);
    expect((await second).status).to.equal(200);
  });

  it('heeds Retry-After, in seconds or as a date by the host’s clock, within a bound and after a restart', async () => {
    const date = 'Sun, 06 Nov 1994 08:00:00 GMT';
    for (const [asked, ms] of [
      ['120', 120_000],
      ['Sun, 06 Nov 1994 08:10:00 GMT', 600_000],
      ['Sun Nov  6 08:10:00 1994', 600_000],
      ['9'.repeat(400), LONGEST_RETRY_AFTER_MS],
    ] as const) {
      const origin = await serve((_, response) => response.writeHead(503, { 'retry-after': asked, date }).end());
      const kept = new Map<string, Hold>();
      const holds = {
        get: (key) => kept.get(key),
        all: () => [...kept],
        set: async (key, hold) => void kept.set(key, hold),
        delete: async () => {},
      };
      const before = Date.now();
      await open({}, { holds }).get(origin);
      const restarted = open({}, { holds });
      expect(restarted.stateOf(origin).heldUntil).to.be.within(before + ms, Date.now() + ms);
      expect(await faultOf(restarted.get(origin))).to.equal('held');
    }
  });

  it('waits out a short hold, and lets the purposes through that a long one excepts', async () => {
    const origin = await serve((_, response) => response.end());
    const fetcher = open();
    const until = Date.now() + 50;
    fetcher.hold(origin, { by: 'test', until, reason: 'it is busy' });
    await fetcher.get(origin);
    expect(Date.now()).to.be.at.least(until);
    fetcher.hold(origin, { by: 'test', until: until + 1e6, reason: 'it is busy', except: ['probe'] });
    expect((await rejectionOf(fetcher.get(origin))).message).to.include('it is busy');
    expect((await fetcher.get(origin, { purpose: 'probe' })).status).to.equal(200);
  });

  it('connects to nothing outside the scope, nor to a private address that was not named', async () => {
    let connections = 0;
    const server = createServer((_, response) => response.setHeader('connection', 'close').end());
    const { port } = new URL(await listen(server.on('connection', () => connections++)));
    let isPrivate = false;
    const fetcher = open({}, { resolver: { ...LOOPBACK, isPrivate: () => isPrivate } });
    const site = `http://site.test:${port}/`;
    for (const url of [site, `ftp://127.0.0.1:${port}/`, `http://me:secret@127.0.0.1:${port}/`, 'nonsense'])
      expect(await faultOf(fetcher.get(url))).to.equal('out-of-scope');
    fetcher.allow(() => 'public');
    await fetcher.get(site);
    isPrivate = true;
    for (const url of [site, `http://[::ffff:127.0.0.1]:${port}/`])
      expect(await faultOf(fetcher.get(url))).to.equal('private-address');
    expect(connections).to.equal(1);
  });
});
