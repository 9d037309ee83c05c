import fs from 'node:fs';
import { expect } from 'chai';
import { WELL_KNOWN_PATH } from '../../../../../atp/addresses/well-known.ts';
import type { DiscoveryLimits } from '../../../../../contexts/indexer/steering/discovery/site-discovery.ts';
import { DataFolder } from '../../../../../contexts/server/data-folder.ts';
import { control } from '../../../../../contexts/tools/control/control-client.ts';
import { indexerRole } from '../../../../../contexts/tools/indexer/indexer-role.ts';
import { Run } from '../../../../support/command.ts';
import { eventually, scratchFolder } from '../../../../support/scratch.ts';
import { useServers } from '../../../../support/servers.ts';
import { type Answer, standInResolver, standInSites } from '../../../../support/stand-in-sites.ts';

describe('discovery', () => {
  const start = useServers();
  let sites: Awaited<ReturnType<typeof standInSites>>;
  let answers: Record<string, Answer>;
  let requests: string[];
  let isPrivate: boolean;
  beforeEach(async () => {
    [answers, requests, isPrivate] = [{}, [], false];
    sites = await standInSites((name, path) => {
      requests.push(name + path);
      return answers[name + path] ?? answers[`*${path}`];
    });
  });
  afterEach(() => sites.close());

  const urlOf = (name: string) => `http://${name}:${sites.port}/`;
  const linksTo = (...urls: string[]) => ({
    body: `<title>Links</title>${urls.map((url) => `<a href="${url}">a</a>`)}`,
  });

  async function startIndexer(probing: Partial<DiscoveryLimits> = {}, resolver = standInResolver(() => isPrivate)) {
    const options = { crawl: { delay: 0 }, scouts: { enabled: false }, resolver };
    const indexer = await start(options, () => indexerRole({ probing }));
    const folder = new DataFolder(indexer.options.data);
    const list = async () => (await control(folder, 'candidates', {})).candidates;
    return {
      indexer,
      folder,
      list,
      seed: (names: string[], terms = {}) =>
        control(folder, 'seed', { seeds: names.map((name) => [null, `${name}:${sites.port}`, '/']), ...terms }),
      /** Waits until the candidates, by name, are in just these states. */
      until: (states: Record<string, string>) =>
        eventually(async () => {
          const all = await list();
          const byName = all.map(({ address, state }) => [/([^/]+):\d/.exec(address)?.[1], state]);
          expect(Object.fromEntries(byName), JSON.stringify(all)).to.deep.equal(states);
          return all;
        }),
    };
  }

  it('crawls the seeds that serve HTML, within robots.txt and the scope, and says why not the others', async () => {
    answers = {
      'a.test/robots.txt': { location: `${urlOf('www.a.test')}robots.txt` },
      'a.test/': { location: urlOf('www.a.test') },
      'www.a.test/': { body: '<title>A</title>honey' },
      'shy.test/robots.txt': { body: 'User-agent: aglets\nDisallow: /' },
      'away.test/': { location: urlOf('outside.test') },
      'mute.test/robots.txt': 'silent',
      'ill.test/robots.txt': { status: 503 },
    };
    const { folder, seed, until } = await startIndexer({ retriesMs: [1], requestMs: 1000 });
    await seed(['a.test', 'shy.test', 'away.test', 'mute.test', 'ill.test']);
    const states = { 'a.test': 'crawled', 'shy.test': 'rejected', 'away.test': 'rejected' };
    const [a, shy, away, mute] = await until({ ...states, 'mute.test': 'silent', 'ill.test': 'silent' });
    expect([a.site, mute.attempts]).to.deep.equal([urlOf('www.a.test'), 2]);
    expect(`${shy.reason} ${away.reason}`).to.match(/robots.txt does not allow.*out of scope/);
    expect(requests.filter((request) => /^outside|^(shy|ill).test\/$/.test(request))).to.deep.equal([]);
    await eventually(async () =>
      expect((await control(folder, 'search', { text: 'honey', limit: 1 })).total).to.equal(1),
    );
  });

  it('has a site pushed if its server admits us, and crawled if not', async () => {
    const root = scratchFolder({ 'index.html': '<title>Home</title>' });
    const { indexer, folder, seed, until } = await startIndexer();
    for (const name of ['open.test', 'closed.test']) {
      const host = await start({ sites: [{ url: urlOf(name), source: root }] });
      if (name === 'open.test') await host.trust(indexer);
      answers[name + WELL_KNOWN_PATH] = {
        body: JSON.stringify(await control(new DataFolder(host.options.data), 'offer', {})),
      };
    }
    answers['*/'] = linksTo();
    await seed(['open.test', 'closed.test']);
    const [, closed] = await until({ 'open.test': 'pushed', 'closed.test': 'crawled' });
    expect(closed.reason).to.include('aglets trust');
    const routes = (await control(folder, 'status', {})).map(({ host }) => host.slice(0, 5));
    expect(routes).to.deep.equal(['crawl', 'atp:/']);
  });

  it('keeps to a Crawl-delay', async () => {
    answers['a.test/robots.txt'] = { body: 'User-agent: *\nCrawl-delay: 3600' };
    const { seed, until } = await startIndexer({ deadlineMs: 1500 });
    await seed(['a.test']);
    expect((await until({ 'a.test': 'retrying' }))[0].reason).to.include('did not finish');
    expect(requests).to.deep.equal(['a.test/robots.txt']);
  });

  it('leaves alone what the operator has watched or unwatched', async () => {
    answers = { '*/': linksTo(), '*/docs/': linksTo(), 'alias.test/': { location: urlOf('a.test') } };
    const { folder, seed, until } = await startIndexer();
    const part = `${urlOf('part.test')}docs/`;
    await Promise.all([seed(['a.test']), control(folder, 'watch', { sites: [urlOf('own.test'), part], pull: true })]);
    await until({ 'a.test': 'crawled' });
    await control(folder, 'unwatch', { sites: [urlOf('a.test'), part], keepPages: false });
    await seed(['a.test', 'www.a.test', 'alias.test', 'part.test', 'own.test']);
    const names = ['a.test', 'www.a.test', 'alias.test', 'part.test'];
    await until({ ...Object.fromEntries(names.map((name) => [name, 'unwatched'])), 'own.test': 'covered' });
    expect((await control(folder, 'status', {})).map(({ site }) => site)).to.deep.equal([urlOf('own.test')]);
  });

  it('goes to a private address only if the operator says so', async () => {
    [answers, isPrivate] = [{ '*/': linksTo(urlOf('inner.test')) }, true];
    const { folder, seed, until } = await startIndexer();
    await control(folder, 'addScope', { patterns: [`*.test:${sites.port}`] });
    await seed(['wiki.test']);
    expect((await until({ 'wiki.test': 'rejected' }))[0].reason).to.include('--private');
    expect(requests).to.deep.equal([]);
    expect(await seed(['wiki.test'], { isPrivate: true })).to.include({ renewed: 1 });
    await until({ 'wiki.test': 'crawled', 'inner.test': 'rejected' });
    expect(requests.join()).not.to.include('inner');
  });

  it("lets no public site's redirect lead into a private one, even one that is watched", async () => {
    const inner = `http://127.0.0.1:${sites.port}/`;
    answers = {
      'page.test/': { location: `${inner}admin/` },
      'rules.test/robots.txt': { location: `${inner}robots.txt` },
      'stray.test/robots.txt': { location: `${urlOf('unlisted.test')}any/path` },
      'unlisted.test/any/path': { location: `${inner}robots.txt` },
    };
    // Names lead to the one listener as public addresses, and its own address is private.
    const resolver = {
      resolve: async (name: string) => [
        { address: name === '127.0.0.1' ? name : '::ffff:127.0.0.1', family: name === '127.0.0.1' ? 4 : 6 },
      ],
      isPrivate: (address: string) => address === '127.0.0.1',
    };
    const { folder, seed, until } = await startIndexer({ retriesMs: [] }, resolver);
    const watch = { pull: true, schedule: 'manual' };
    await control(folder, 'watch', { sites: [`${inner}docs/`], ...watch });
    await seed(['page.test', 'rules.test', 'stray.test']);
    await until({ 'page.test': 'rejected', 'rules.test': 'rejected', 'stray.test': 'rejected' });
    await control(folder, 'watch', { sites: [urlOf('rules.test')], ...watch });
    const [synced] = await control(folder, 'sync', { sites: [urlOf('rules.test')], allowRemovals: false });
    expect(synced.error).to.include('private address');
    expect(requests.filter((request) => /^127/.test(request))).to.deep.equal([]);
  });

  it('crawls a site whose offer is faulty, within a limit, and goes on looking for its server', async () => {
    answers = { '*/': linksTo(), [`*${WELL_KNOWN_PATH}`]: { status: 500 } };
    const { folder, seed, until } = await startIndexer();
    await seed(['a.test']);
    await until({ 'a.test': 'crawled' });
    const [status] = await control(folder, 'status', {});
    expect(status.routeReason).to.include('HTTP 500');
    expect(JSON.stringify(status)).to.include('--max-pages').and.not.include('--pull');
    requests.length = 0;
    await control(folder, 'sync', { sites: [], allowRemovals: false });
    expect(requests).to.include(`a.test${WELL_KNOWN_PATH}`);
  });

  it('follows links into the scope, also from pages that it had before, but not without end', async () => {
    answers['hub.example/'] = linksTo(...['1.test', '2.test', '3.test', 'outside.example'].map(urlOf));
    for (const name of ['1.test', 'x.1.test', 'x.x.1.test']) answers[`${name}/`] = linksTo(urlOf(`x.${name}`));
    const { folder, seed, until } = await startIndexer({ perPage: 2, depth: 2 });
    await seed(['hub.example']);
    await eventually(async () => expect(await control(folder, 'pages', {})).to.have.length(1));
    const patterns = [`*.test:${sites.port}`];
    await control(folder, 'addScope', { patterns, limit: 1 });
    const scope = (report: object) =>
      eventually(async () => expect((await control(folder, 'scope', {}))[0]).to.include(report));
    await scope({ candidates: 1, passedOver: 3 });
    await control(folder, 'addScope', { patterns, limit: 100 });
    const watched = { 'hub.example': 'crawled', '1.test': 'crawled', 'x.1.test': 'crawled' };
    const all = await until({ ...watched, '2.test': 'rejected' });
    expect(all[1].linkedFrom).to.equal(urlOf('hub.example'));
    await scope({ candidates: 3, passedOver: 2 });
    await control(folder, 'removeScope', { patterns });
    await until(watched);
  });

  it('has no more probes out than allowed, and takes them up again after a restart', async () => {
    answers['*/robots.txt'] = 'silent';
    const { indexer, seed, until } = await startIndexer({ probes: 2 });
    await seed(['a.test', 'b.test', 'c.test']);
    await eventually(() => expect(requests).to.have.length(2));
    await until({ 'a.test': 'probing', 'b.test': 'probing', 'c.test': 'waiting' });
    await indexer.stop();
    answers = {};
    await indexer.start();
    const all = await until({ 'a.test': 'rejected', 'b.test': 'rejected', 'c.test': 'rejected' });
    expect(all.map(({ attempts }) => attempts)).to.deep.equal([1, 1, 1]);
    await eventually(() => expect(indexer.context.getAgletProxies()).to.have.length(1));
    expect([...indexer.failures, ...indexer.output]).to.deep.equal([]);
  });

  it('costs no aglet and no file until it is used, from a command line where a bad list changes nothing', async () => {
    const { indexer, folder, list, until } = await startIndexer();
    const run = (input: string, ...args: string[]) => {
      const command = new Run([...args, '--data', folder.path]);
      command.child.stdin.end(input);
      return command.ended;
    };
    const good = `rank;url\r\n1;${urlOf('a.test')}\r\n2;${urlOf('b.test')}\r\n`;
    const [bad, range] = await Promise.all([
      run(`${good}3;192.0.2.0/24`, 'seed', '-'),
      run('', 'scope', 'add', '192.0.2.*'),
    ]);
    expect([bad.status, range.status, await list()]).to.deep.equal([1, 2, []]);
    expect(indexer.context.getAgletProxies()).to.have.length(0);
    expect(fs.readdirSync(folder.path)).not.to.include('candidates.db');
    expect(bad.stderr).to.include('line 4: "192.0.2.0/24" is a range');
    expect((await run(good, 'seed', '-', '--json')).json).to.include({ added: 2 });
    await until({ 'a.test': 'rejected', 'b.test': 'rejected' });
    const [first, second] = await Promise.all([
      run('', 'candidates', '--limit', '1'),
      run('', 'candidates', '--after', '1', '--json'),
    ]);
    expect(first.stdout).to.match(/^2 candidates: 2 rejected\n.*\n1 .*a\.test.*HTTP 404\nFor more, use --after 1\n$/);
    expect(second.json.candidates.map(({ id }: { id: number }) => id)).to.deep.equal([2]);
    expect((await run(good, 'seed', '-', '--remove', '--json')).json).to.deep.equal({ removed: 2 });
  });
});
