import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect } from 'chai';
import express from 'express';
import { parseFeed } from 'htmlparser2';
import { Webhook } from 'standardwebhooks';
import type { ChangeFilter } from '../../../../contexts/indexer/feeds/changes/change-filter.ts';
import { eventually } from '../../../support/scratch.ts';
import { SITE } from '../repository/fixtures.ts';
import { ferry, Newsroom } from './alerts/fixtures.ts';
import { StandIn } from './fixtures.ts';

const BEFORE = {
  ferry: ferry(),
  menu: ferry(),
  shop: { text: 'Kettle: sold out. Pan: sold out.', fields: { price: 25 } },
  cheap: { text: 'Winter sale', fields: { price: 10 } },
  'docs/old': 'winter timetable',
};
const AFTER = {
  ferry: ferry({ time: '19:45', menu: 'Home Sale Birds' }),
  menu: ferry({ menu: 'Home Sale' }),
  shop: { text: 'Kettle: IN STOCK! Pan: sold out.', fields: { price: 19.5 } },
  cheap: { text: 'Winter sale, with a timetable draft', fields: { price: 9 } },
  'docs/new': 'The winter timetable of the café',
};

const CASES: [ChangeFilter, string[]][] = [
  [{ minor: false }, ['docs/old', 'ferry', 'shop', 'cheap', 'docs/new']],
  [{ site: `${SITE}docs/` }, ['docs/old', 'docs/new']],
  [{ site: `${SITE}shop` }, ['shop']],
  [{ change: ['added', 'removed'] }, ['docs/old', 'docs/new']],
  [{ appears: ['in stock', 'CAFE'] }, ['shop', 'docs/new']],
  [{ appears: ['sale'] }, []],
  [{ appears: ['sale'], minor: true }, ['ferry', 'menu']],
  [{ vanishes: ['sold out'] }, ['shop']],
  [{ appears: ['stock in'], vanishes: ['18:30'] }, ['ferry']],
  [{ search: 'winter' }, ['docs/new']],
  [{ search: 'timetable winter' }, ['cheap', 'docs/new']],
  [{ search: 'timetable -draft' }, ['docs/new']],
  [{ search: '"winter timetable"' }, ['docs/new']],
  [{ search: 'timetabel' }, []],
  [{ search: 'timetables' }, ['cheap', 'docs/new']],
  [{ search: '"timetables"' }, []],
  [{ where: ['price<20'] }, ['shop']],
  [{ where: ['price<20'], appears: ['pan'] }, []],
  [{ minWords: 4 }, ['docs/old', 'cheap', 'docs/new']],
];

describe('what programs and feed readers are given of changes', () => {
  let room: Newsroom;
  let receiver: StandIn;
  let server: Server;
  let token: string;
  let cursor: string;

  const get = (path: string) =>
    fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`, {
      headers: { authorization: `Bearer ${token}` },
    });
  const changes = async (query: string) =>
    JSON.parse(await (await get(`/api/changes?cursor=${cursor}&${query}`)).text());
  const atom = async (query = '') => parseFeed(await (await get(`/changes.atom?${query}`)).text())?.items ?? [];
  const pathsOf = (entries: { url: string }[]) => entries.map(({ url }) => url.slice(SITE.length).replace(/#.*/, ''));
  const addWebhook = (options: object) =>
    room.feeds.commands.addWebhook({
      url: receiver.url,
      scheme: 'hmac',
      since: Number(cursor.split('-')[1]),
      ...options,
    });

  beforeEach(async () => {
    [room, receiver] = await Promise.all([new Newsroom().start(BEFORE), new StandIn().start()]);
    server = express().use(room.feeds.router).listen(0, '127.0.0.1');
    await once(server, 'listening');
    ({ token } = await room.feeds.commands.addToken({ name: 'reader' }));
    ({ cursor } = JSON.parse(await (await get('/api/changes?cursor=now')).text()));
    await room.detector.send('done', { pages: AFTER, withdrawn: ['docs/old'] });
  });
  afterEach(async () => {
    server.close().closeAllConnections();
    await Promise.all([room.close(), receiver.close()]);
  });

  for (const [filter, expected] of CASES) {
    it(`is the same by the API, Atom and a webhook for ${JSON.stringify(filter)}`, async () => {
      const pairs = Object.entries(filter).flatMap(([name, value]) =>
        [value].flat().map((each): [string, string] => [name.replace('minWords', 'min-words'), String(each)]),
      );
      const query = String(new URLSearchParams(pairs));
      expect(pathsOf((await changes(query)).changes)).to.eql(expected);
      // It has the first pass too, whose entries are older.
      const items = (await atom(query)).filter(
        ({ title, link }) => !title?.startsWith('Added') || link?.endsWith('new'),
      );
      expect(pathsOf(items.map(({ link = '' }) => ({ url: link }))).reverse()).to.eql(expected);
      await addWebhook(filter);
      await eventually(async () =>
        expect((await room.feeds.commands.subscribers({ kind: 'webhook' }))[0].state).to.equal('idle'),
      );
      expect(pathsOf((await receiver.received(0)).flatMap(({ data }) => data.changes))).to.eql(expected);
    });
  }

  it('has the title, the section and the diff only on request, and signs them', async () => {
    const site = `${SITE}ferry`;
    const [plain] = (await changes(`site=${site}`)).changes;
    expect(plain).to.have.keys('seq', 'url', 'change', 'site', 'at', 'page');
    const [{ page, ...entry }] = (await changes(`site=${site}&diff=1`)).changes;
    expect(entry).to.deep.include({ title: 'Ferry', section: { url: `${site}#times`, title: 'Times' } });
    expect(entry.diff.parts).to.have.length(1);
    expect(entry.diff.parts[0].passages[0].slice(1, -1)).to.eql([
      { kind: 'removed', text: '18:30' },
      { kind: 'added', text: '19:45' },
    ]);
    const { key } = await addWebhook({ site, diff: true });
    await receiver.received(1);
    const [{ body, headers }] = receiver.posts;
    expect(new Webhook(key).verify(body, headers as Record<string, string>)).to.deep.include({
      data: { changes: [entry] },
    });
  });

  it("drops a withdrawn page's words from a webhook's message that waits", async () => {
    receiver.replies.push([503]);
    await addWebhook({ site: `${SITE}ferry`, diff: true });
    await receiver.received(1);
    await room.detector.send('done', { withdrawn: ['ferry'] });
    await eventually(() => {
      room.clock.skip(6000);
      expect(receiver.posts.length).to.be.above(1);
    });
    expect(receiver.posts.slice(0, 2).map(({ body }) => body.includes('19:45'))).to.eql([true, false]);
  });

  it('and from one that is being written', async () => {
    const { history } = room.repository;
    const structuredTexts = history.structuredTexts.bind(history);
    history.structuredTexts = async (url, seq) => {
      if (url.endsWith('docs/new')) await room.detector.send('done', { withdrawn: ['ferry'] });
      return structuredTexts(url, seq);
    };
    await addWebhook({ diff: true });
    await receiver.received(1);
    expect(receiver.posts[0].body).to.include('IN STOCK').and.not.include('19:45');
  });

  it('shows nothing of a page once it has been withdrawn, though its change was compared a moment ago', async () => {
    const shown = async () => JSON.stringify(await changes('diff=1'));
    expect(await shown()).to.include('19:45');
    await room.detector.send('done', { withdrawn: ['ferry'] });
    expect(await shown()).not.to.include('19:45');
  });

  it('reads a change once for all who ask about it', async () => {
    const { history } = room.repository;
    const structuredTexts = history.structuredTexts.bind(history);
    let reads = 0;
    history.structuredTexts = (url, seq) => {
      reads++;
      return structuredTexts(url, seq);
    };
    const filters = ['appears=stock', 'vanishes=sold', 'search=stock', 'min-words=1&diff=1'];
    const answers = await Promise.all(filters.map((filter) => changes(`site=${SITE}shop&${filter}`)));
    expect(answers.map((answer) => pathsOf(answer.changes))).to.eql(filters.map(() => ['shop']));
    expect(reads).to.equal(1);
  });

  it("has in Atom what each change did, and nothing that a page's rules close to quoting", async () => {
    await room.edit({ ferry: ferry({ time: '19:45', fare: 'Adults go free.', menu: 'Start Birds Seals' }) });
    const [latest, earlier] = await atom(`site=${SITE}ferry`);
    expect(latest.link).to.equal(`${SITE}ferry#fares`);
    expect(latest.description).to.match(/^Was: .*Adults pay on board\.\nNow: .*Adults go free\.$/);
    expect(earlier.link).to.equal(`${SITE}ferry#times`);
    expect(earlier.description).to.equal(
      'Was: The last boat leaves at 18:30 on weekdays.\nNow: The last boat leaves at 19:45 on weekdays.',
    );
    await room.edit({ shop: { text: 'Pan: secret', snippetRules: { hidden: [[5, 11]] } } });
    expect((await atom())[0].description).to.equal('Pan:');
  });

  for (const snippetRules of [{ hidden: [[5, 11]] as [number, number][] }, { maxLength: 0 }]) {
    it(`never has in Atom the words that ${JSON.stringify(snippetRules)} closed, once they have left the page`, async () => {
      for (const text of ['Pan: secret', 'Pan: covert']) await room.edit({ shop: { text, snippetRules } });
      for (const shop of ['Pan: none', 'Pan: plenty']) await room.edit({ shop });
      const summaries = (await atom(`site=${SITE}shop`)).map(({ description }) => description);
      expect(summaries[0]).to.equal('Was: Pan: none\nNow: Pan: plenty');
      expect(summaries.join()).not.to.match(/secret|covert/);
    });
  }

  it('finds words together or apart in a saved search, as search does', async () => {
    await room.edit({ guide: 'Free Wi-Fi on our website. Data types: getUnreadCount. Die Fähre. Version v1.2.3' });
    for (const query of ['wifi', 'web site', 'datatypes', 'unread', 'UnreadCount', 'faehre', '1.2.3', 'wi fi'])
      expect(pathsOf((await changes(`search=${query}`)).changes), query).to.eql(['guide']);
    for (const query of ['"wifi"', '"web site"', 'web', '123', 'web site puffin'])
      expect((await changes(`search=${query}`)).changes, query).to.eql([]);
    // It was a result already.
    await room.edit({ guide: 'Free WiFi' });
    expect((await changes('search=wifi')).changes).to.have.length(1);
  });

  it('waits past changes that do not pass, and refuses a bad filter', async () => {
    const waiting = changes('appears=puffin&wait=25');
    await room.edit({ shop: 'no bird' });
    await room.edit({ shop: 'a puffin' });
    expect(pathsOf((await waiting).changes)).to.eql(['shop']);
    for (const query of ['where=price', 'min-words=0', 'change=x', 'minor=maybe', 'appears=!', 'search=-draft'])
      for (const path of ['/api/changes', '/changes.atom'])
        expect((await get(`${path}?${query}`)).status).to.equal(400);
  });
});
