import fs from 'node:fs';
import { expect } from 'chai';
import { parseFeed } from 'htmlparser2';
import { aglets, useRuns } from '../../../support/command.ts';
import { SITE, siteFiles, startPair } from '../../../support/indexing.ts';
import { eventually, writeFiles } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { Chat } from '../../indexer/feeds/alerts/services.ts';
import { StandIn } from '../../indexer/feeds/fixtures.ts';

describe('passing changes on, by command and over HTTP @long', () => {
  const start = useServers(after);
  const run = useRuns();
  let pair: Awaited<ReturnType<typeof startPair>>;
  let data: string;
  let token: string;

  const command = (...args: string[]) => aglets(...args, '--data', data);
  const get = (path: string, authorization = `Bearer ${token}`) =>
    fetch(`http://127.0.0.1:${pair.indexer.server.port}${path}`, { headers: { authorization, connection: 'close' } });
  const changes = async (query: string) => JSON.parse(await (await get(`/api/changes?${query}`)).text());
  const edit = async (name: string, html: string) => {
    writeFiles(pair.root, { [name]: html });
    await pair.operator.sync();
  };

  before(async () => {
    pair = await startPair(start, siteFiles(2));
    data = pair.indexer.options.data;
    await pair.operator.watch(pair.host.url);
    await pair.operator.sync();
    token = (await command('token', 'add', 'reader')).stdout.trim();
  });

  it("shows a page's last change and an earlier one", async () => {
    await edit('p0.html', '<title>Zero</title><p>second text of p0.html<a href="https://b.example/"></a>');
    const { stdout } = await command('diff', `${SITE}p0.html#top`);
    expect(stdout).to.contain(
      'Title\n  [-p0.html-]{+Zero+}\n\nText\n  [-first-]{+second+} text of p0.html\n\nLinks\n  {+https://b.example/+}\n',
    );
    const [, seq] = /for --seq: (\d+)/.exec(stdout) ?? [];
    const { change, diff } = (await command('diff', `${SITE}p0.html`, '--seq', seq, '--json')).json;
    expect([change, diff.text]).to.deep.equal(['added', [{ kind: 'added', text: 'first text of p0.html' }]]);
    expect((await command('diff', `${SITE}index.html`)).stdout).to.contain(`${SITE} was added`);
    expect((await command('diff', `${SITE}none`)).stderr).to.match(/^error: .* has never been in the index.*\n$/);
  });

  it('follows the feed as JSON Lines', async () => {
    const following = run(['changes', '--follow', '--since', '2', '--data', data]);
    await following.untilPrinted(/"seq":3/);
    await edit('p1.html', 'followed');
    await following.untilPrinted(/p1.html","change":"modified".*\n/);
    const lines = following.stdout.trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).to.deep.equal(
      (await command('changes', '--since', '2', '--json')).json,
    );
    expect((await command('changes', '--follow', '--since', '999')).stderr).to.contain('999 is not from it');
  });

  it("gives the feed by cursor with each page's text, and waits for more", async () => {
    const first = await changes('limit=2');
    const rest = await changes(`cursor=${first.cursor}`);
    expect([first.changes.length, first.hasMore, rest.changes[0].seq, rest.hasMore]).to.eql([2, true, 3, false]);
    expect(await changes('site=https://b.example/')).to.deep.equal({
      changes: [],
      cursor: rest.cursor,
      hasMore: false,
    });
    expect((await changes('cursor=now')).cursor).to.equal(rest.cursor);
    const [news] = await Promise.all([changes(`cursor=${rest.cursor}&wait=25`), edit('p1.html', 'awaited')]);
    expect(news.changes[0].page.text).to.equal('awaited');
  });

  it('refuses bad parameters, and a cursor of another feed', async () => {
    const queries = ['limit=0', 'limit=1&limit=2', 'wait=99', 'site=x', 'cursor=1', `cursor=${'0'.repeat(32)}-1`];
    const statuses = await Promise.all(queries.map(async (query) => (await get(`/api/changes?${query}`)).status));
    expect(statuses).to.deep.equal([400, 400, 400, 400, 400, 410]);
  });

  it('gives an Atom feed in which text stays text', async () => {
    await edit('p1.html', '<title>&lt;b&gt; &amp; ]]&gt;</title>bell \x07');
    const response = await get('/changes.atom', `Basic ${btoa(`anyone:${token}`)}`);
    expect(response.headers.get('content-type')).to.contain('application/atom+xml');
    const xml = await response.text();
    expect(xml).not.to.contain('\x07');
    expect(parseFeed(xml)?.items[0]).to.include({ title: 'Modified: <b> & ]]>', link: `${SITE}p1.html` });
  });

  it('gives programs a change of the menu with a flag, and folds it away for people', async () => {
    await edit('p1.html', '<nav>Ash</nav><main>Tides</main>');
    const { cursor } = await changes('cursor=now');
    const since = cursor.split('-')[1];
    const atom = await (await get('/changes.atom')).text();
    writeFiles(pair.root, { 'p1.html': '<nav>Ash Oak</nav><main>Tides</main>' });
    expect((await command('sync')).stdout).to.match(/: 1 minor;/);

    const flagged = { url: `${SITE}p1.html`, change: 'modified', minor: true };
    expect((await command('changes', '--since', since, '--json')).json[0]).to.include(flagged);
    const [entry] = (await changes(`cursor=${cursor}`)).changes;
    expect(entry).to.include(flagged);
    expect(entry.page).to.eql({ title: '', description: '', text: 'Ash Oak Tides', links: [] });
    const plain = await command('changes', '--since', since);
    expect([plain.stdout, plain.stderr.includes('1 minor change')]).to.eql(['', true]);
    expect((await command('changes', '--since', since, '--minor')).stdout).to.contain(`minor     ${SITE}p1.html`);
    expect(await (await get('/changes.atom')).text()).to.equal(atom);
  });

  it('adds an alert with a test, and says in the status when it fails', async () => {
    const chat = await new Chat('discord', Date.now).start();
    try {
      const page = `${SITE}p0.html`;
      const added = await command(
        'alert',
        'add',
        chat.url,
        '--format',
        'discord',
        '--page',
        page,
        '--appears',
        'otter',
        '--json',
      );
      expect(chat.messages[0].content).to.contain('Test');
      chat.replies.push([404]);
      await edit('p0.html', 'An otter');
      await eventually(async () =>
        expect((await command('status')).stdout).to.contain(`aglets alert resume ${added.json.id}`),
      );
      const listed = (await command('alert', 'list')).stdout;
      expect(listed).to.contain('“otter” appears').and.not.to.contain('SECRET');
      await command('alert', 'remove', added.json.id);
      expect((await command('status')).stdout).not.to.contain('Alerts');
    } finally {
      await chat.close();
    }
  });

  it('admits only a token that has not been revoked, and stores none', async () => {
    const made = (await aglets('token', '--data', data, 'add', 'brief', '--json')).json.token;
    const statuses = (authorization: string) =>
      Promise.all(['/api/changes', '/changes.atom'].map(async (path) => (await get(path, authorization)).status));
    expect(await statuses(`Bearer ${made}`)).to.deep.equal([200, 200]);
    for (const file of ['feeds.db', 'feeds.db-wal'])
      expect(fs.readFileSync(`${data}/${file}`).includes(made)).to.equal(false);
    await command('token', 'revoke', 'brief');
    expect([...(await statuses(`Bearer ${made}`)), ...(await statuses(''))]).to.deep.equal([401, 401, 401, 401]);
    expect((await command('token', 'list')).stdout)
      .to.contain('reader')
      .and.not.contain('brief');
  });

  describe('with a webhook', () => {
    const standIn = new StandIn();
    before(() => standIn.start());
    after(() => standIn.close());

    beforeEach(() => standIn.posts.splice(0));

    it('lists no token that is part of its URL', async () => {
      const { origin, host } = new URL(standIn.url);
      for (const url of [`${origin}/hooks/s3cret`, `${origin}/?token=s3cret`]) {
        const { id } = (await command('webhook', 'add', url, '--json')).json;
        for (const { stdout } of [await command('webhook', 'list'), await command('webhook', 'list', '--json')])
          expect(stdout).to.contain(`${host}/…`).and.not.contain('s3cret');
        await command('webhook', 'remove', id);
      }
    });

    it('adds, lists, resumes and removes it', async () => {
      standIn.replies.push([410]);
      const { id, key } = (await command('webhook', 'add', standIn.url, '--json')).json;
      await edit('p1.html', 'hooked');
      await standIn.received(1);
      const { stdout } = await command('webhook', 'list');
      expect(stdout).to.contain(`aglets webhook resume ${id}`).and.not.contain(key);
      await command('webhook', 'resume', id);
      expect((await standIn.received(2))[1].data.changes[0].url).to.equal(`${SITE}p1.html`);
      await command('webhook', 'remove', id);
      expect((await command('webhook', 'list', '--json')).json).to.deep.equal([]);
    });

    it('tells it of an outage and of its end', async () => {
      await command('webhook', 'add', standIn.url);
      fs.renameSync(pair.root, `${pair.root}.away`);
      await pair.operator.sync();
      await standIn.received(1);
      fs.renameSync(`${pair.root}.away`, pair.root);
      await pair.operator.sync();
      const events = (await standIn.received(2)).map(({ type, data }) => `${type} ${data.site}`);
      expect(events).to.deep.equal([`site.outage ${SITE}`, `site.recovery ${SITE}`]);
    });
  });
});
