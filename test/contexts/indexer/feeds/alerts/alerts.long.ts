import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { TlsSettings } from '../../../../../atp/connections/tls.ts';
import type { AlertOrders } from '../../../../../contexts/indexer/feeds/alert-commands.ts';
import { HOUR_MS, MINUTE_MS } from '../../../../../lib/time-units.ts';
import { needsOpenssl, newCertificate } from '../../../../support/certificates.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { contentOfHtml, FakeDetector, type Pages, pageNames, pagesNamed, SITE } from '../../repository/fixtures.ts';
import { ferry, Newsroom } from './fixtures.ts';
import { MailBox, PASSWORD } from './services.ts';

describe('an alert by e-mail', () => {
  needsOpenssl();
  let room: Newsroom;
  let box: MailBox;

  async function add(orders: Partial<AlertOrders> = {}) {
    const added = await room.add({ to: 'bo@example.org', smtp: box.url, ...orders });
    expect(box.mails.pop()?.subject).to.contain('Test');
    return added;
  }
  /** What has come once all is sent. */
  const mails = () => room.reach().then(() => box.mails.splice(0));
  const subjects = async () => (await mails()).map(({ subject }) => subject);
  const subjectsAfter = (pages: Pages) => room.edit(pages).then(subjects);
  const refusalOf = async (orders: Partial<AlertOrders>) => String(await rejectionOf(add(orders)));
  /** Long enough for a mail that was due. */
  const nothingComes = () => sleep(400).then(() => expect(box.mails).to.eql([]));

  beforeEach(async () => {
    [room, box] = await Promise.all([new Newsroom().start(), new MailBox().start()]);
  });
  afterEach(() => room.close().then(() => box.close()));

  it('has the title, a link to the section, and the changed sentence without the menu', async () => {
    await add();
    await room.edit({ ferry: ferry({ time: '19:45', menu: 'Home Seals Birds' }) });
    const [mail, ...others] = await mails();
    expect(others).to.eql([]);
    expect(mail).to.deep.include({ subject: 'Changed: Ferry', recipients: ['bo@example.org'], wasSecure: true });
    expect(mail.from?.value).to.eql([{ name: 'Aglets', address: 'ada@example.org' }]);
    expect(mail.text).to.contain(`Changed: Ferry › Times\n${SITE}ferry#times\n`);
    expect(mail.text).to.contain(
      'Was: The last boat leaves at 18:30 on weekdays.\nNow: The last boat leaves at 19:45 on weekdays.\n',
    );
    expect(mail.html).to.match(/<del [^>]+>18:30<\/del><ins [^>]+>19:45<\/ins>/);
    expect(mail.text).not.to.match(/Seals|Birds|Harbour/);
  });

  it('shows a cell with its row, a short line with the one before, and a deletion in its own section', async () => {
    const shop = (price: number, stock: string, note: string) =>
      contentOfHtml(`<h2 id="à">Notes</h2><p>We open at nine. ${note}<h2 id="b">Prices</h2>
        <table><tr><td>Copper pan<td>30<tr><td>Steel kettle<td>${price}<td>each</table><p>All include tax.<h3>Teapot of clay</h3><p>${stock}<p>More soon`);
    await room.edit({ shop: shop(25, 'Gone', 'Not on Sundays.') });
    await add();
    await room.edit({ shop: shop(19, 'Available', '') });
    const [{ text = '' }] = await mails();
    expect(text).to.contain('shop#%C3%A0\n');
    expect(text.match(/^Now: .*/gm)?.slice(1)).to.eql(['Now: Steel kettle 19 each', 'Now: Teapot of clay Available']);
  });

  it('lets no page add a header, a recipient or markup', async () => {
    await add();
    const title = '=?utf-8?q?x=0D=0A?=\r\nBcc: eve@example.org\u202e';
    await room.edit({ 'a|b': { title, text: '<img src=x onerror=alert(1)>\r\n.\r\nQUIT </p><script>' } });
    const [mail] = await mails();
    expect([mail.recipients, mail.headers.has('bcc')]).to.eql([['bo@example.org'], false]);
    expect(
      mail.subject
        ?.replace(/\u200b/g, '')
        .replace(/ +/g, ' ')
        .trim(),
    ).to.equal('Added: =?utf-8?q?x=0D=0A?= Bcc: eve@example.org');
    expect(mail.html)
      .to.contain('a%7Cb"')
      .and.not.to.match(/<img|<script/);
    expect(mail.text).to.contain('QUIT </p><script>');
  });

  describe('is quiet', () => {
    it('about minor changes, unless they are asked for', async () => {
      await add();
      await add({ to: 'cy@example.org', minor: true });
      await room.edit({ ferry: ferry({ menu: 'Home Seals' }) });
      const [mail, ...others] = await mails();
      expect([mail.recipients, others]).to.eql([['cy@example.org'], []]);
      expect(mail.text).to.contain('Now: Home Seals');
    });

    it('about a first pass and the end of a watch, but not about a page that comes later', async () => {
      await add();
      const other = await FakeDetector.propose(room.repository, 'https://b.example/');
      await other.send('ready');
      await other.send('looking', { pages: pagesNamed(pageNames(300)) });
      expect(await subjects()).to.eql([]);
      await other.send('done', { pages: { last: 'of the first pass' }, isWhole: true });
      await other.send('done', { pages: { news: { title: 'News' } }, isWhole: true });
      expect(await subjects()).to.eql(['Added: News']);
      await room.repository.unwatch('https://b.example/', { keepPages: false });
      expect(await subjects()).to.eql([]);
      await FakeDetector.start(room.repository, { again: 'a first pass' }, 'https://b.example/');
      expect(await subjects()).to.eql([]);
    });

    it('until a deploy is over, which is one message however slowly it is read', async () => {
      await room.edit(pagesNamed(pageNames(300), 'one'));
      await add();
      for (const start of [0, 100, 200]) {
        await room.detector.send('looking', { pages: pagesNamed(pageNames(300).slice(start, start + 100), 'two') });
        room.clock.skip(MINUTE_MS);
        await nothingComes();
      }
      await room.detector.send('done', { pages: { new: 'page' }, removed: ['ferry'] });
      const [mail, ...others] = await mails();
      expect([mail.subject, others]).to.eql(['300 pages changed, 1 added, 1 removed on a.example', []]);
      expect(mail.text).to.contain('And 252 others. To list all: aglets changes --since 301');
    });

    it('for no more than five minutes about a pass that never ends', async () => {
      await add();
      await room.detector.send('looking', { pages: { ferry: ferry({ time: '7' }) } });
      room.clock.skip(5 * MINUTE_MS);
      await eventually(() => expect(box.mails).to.have.length(1));
    });

    it('about what is undone before it is told', async () => {
      await add();
      await room.edit({ ferry: ferry({ time: '7' }), draft: 'oops' });
      await room.detector.send('done', { pages: { ferry: ferry() }, removed: ['draft'] });
      expect(await subjects()).to.eql([]);
    });

    it('about a page that flips, across a restart, until it says something new', async () => {
      await add();
      expect(await subjectsAfter({ ferry: ferry({ time: '7' }) })).to.have.length(1);
      for (let flip = 0; flip < 24; flip++) {
        if (flip === 3) await room.restart();
        room.clock.skip(10 * MINUTE_MS);
        expect(
          await subjectsAfter({ ferry: ferry({ time: flip % 2 ? '7' : '18:30', menu: `Visitor ${flip}` }) }),
        ).to.eql([]);
      }
      await room.edit({ ferry: ferry() });
      expect(await subjects()).to.eql([]);
      await room.edit({ ferry: ferry({ time: '9' }) });
      expect((await mails())[0].text).to.match(/Was: .* at 7 on.*\nNow: .* at 9 on/);
    });

    it('but tells where a flipping page has come to rest, if that is not what was told', async () => {
      await add();
      await subjectsAfter({ ferry: ferry({ time: '7' }) });
      expect(await subjectsAfter({ ferry: ferry() })).to.eql([]);
      await room.restart();
      room.clock.skip(HOUR_MS);
      await eventually(() => expect(box.mails[0]?.text).to.match(/Was: .* at 7 on.*\nNow: .* at 18:30 on/));
      await mails();
      room.clock.skip(2 * HOUR_MS);
      await nothingComes();
    });

    it('until a summary is due, though outages are told at once', async () => {
      const hour = (new Date(room.clock.now()).getUTCHours() + 3) % 24;
      await add({ summary: `CRON_TZ=UTC 0 ${hour} * * *` });
      for (const time of ['7', '8', '9']) await room.edit({ ferry: ferry({ time }) });
      room.clock.skip(HOUR_MS);
      await nothingComes();
      await room.feeds.announce('site.outage', { site: SITE, reason: 'its host is silent' });
      await eventually(() => expect(box.mails[0]?.text).to.contain('its host is silent'));
      expect(box.mails.pop()?.subject).to.equal(`Outage: ${SITE}`);
      room.clock.skip(2 * HOUR_MS);
      await eventually(() => expect(box.mails[0]?.text).to.match(/Was: .* at 18:30 on.*\nNow: .* at 9 on/));
    });
  });

  describe('chooses', () => {
    it('a folder or a page, with the troubles of the site around them', async () => {
      await room.edit({ docs: 'a page too', 'docs/a': 'a', 'ferry/more': 'b' });
      await add({ site: `${SITE}docs` });
      await add({ to: 'cy@example.org', site: `${SITE}ferry#page` });
      await room.edit({ 'docs/a': { title: 'A' }, 'ferry/more': 'c', docsets: 'd', ferry: ferry({ time: '7' }) });
      const told = (await mails()).map(({ recipients, subject }) => `${recipients} ${subject}`);
      expect(told).to.have.members(['bo@example.org Changed: A', 'cy@example.org Changed: Ferry']);
      await room.feeds.announce('site.hold', { site: 'https://b.example/', reason: 'elsewhere' });
      await room.feeds.announce('site.hold', { site: SITE, reason: '30 removals are held' });
      expect(await subjects()).to.eql([`Removals held: ${SITE}`, `Removals held: ${SITE}`]);
    });

    it('words that appear, and shows them among many other changes', async () => {
      const page = (word: string, last: string) => ({
        title: 'Shop',
        text: `${pageNames(80)
          .map((name) => `${name} is ${word}. ${'Filler that stays. '.repeat(20)}`)
          .join('')}${last}`,
      });
      await room.edit({ shop: page('old', 'Sold out') });
      await add({ appears: ['in stock'], site: `${SITE}shop` });
      expect(await subjectsAfter({ shop: page('new', 'Sold out') })).to.eql([]);
      await room.edit({ shop: page('newer', 'In stock') });
      expect((await mails())[0].text).to.match(/Now: .*In stock/);
      await room.detector.send('done', { removed: ['shop'] });
      expect(await subjects()).to.eql([`Removed: ${SITE}shop`]);
    });

    it('a price that crosses a value, even back to one that it had', async () => {
      const priced = (price: number) => ({ kettle: { title: 'Kettle', fields: { price } } });
      await room.edit(priced(19));
      await add({ where: ['price<20'] });
      expect(await subjectsAfter(priced(25))).to.eql([]);
      await room.edit(priced(19));
      expect((await mails())[0].text).to.contain('Was: price: 25\nNow: price: 19');
      expect(await subjectsAfter(priced(18))).to.eql([]);
    });
  });

  describe('when its mail server fails', () => {
    it('loses nothing over a week and a restart, and is never given up', async () => {
      await add();
      await box.close();
      await room.edit({ ferry: ferry({ time: '7' }) });
      const [report] = await room.reach('retrying');
      expect(report.error).to.contain('could not be reached');
      await room.feeds.announce('site.outage', { site: SITE, reason: 'silent' });
      await room.edit({ cafe: { title: 'Café' } });
      await eventually(async () => {
        room.clock.skip(14 * HOUR_MS);
        expect((await room.list())[0].failures).to.be.above(12);
      });
      await room.restart();
      box.refusals.push(451);
      await box.start();
      await room.reach('idle', 11 * MINUTE_MS);
      expect(await subjects()).to.eql(['Outage, 1 page changed on a.example', 'Added: Café']);
    });

    it('sends no word of a page that is withdrawn meanwhile, and has stored none', async () => {
      await add();
      box.refusals.push(451);
      await room.edit({ ferry: ferry({ time: 'embargoed' }), plan: { title: 'embargoed' }, cafe: { title: 'Café' } });
      room.clock.skip(5000);
      await room.reach('retrying', 0);
      await room.detector.send('done', { withdrawn: ['ferry', 'plan'] });
      const sent = await mails();
      expect(sent.map(({ subject }) => subject)).to.eql(['Added: Café', '2 pages removed on a.example']);
      expect(JSON.stringify(sent)).not.to.match(/embargoed|last boat/);
      for (const name of fs.readdirSync(room.folder).filter((each) => each.startsWith('feeds.db')))
        expect(fs.readFileSync(`${room.folder}/${name}`, 'latin1')).not.to.contain('embargoed');
    });

    it('nor of one that is withdrawn while its message is being written', async () => {
      await room.edit({ plan: 'one', later: 'one' });
      await add();
      const { history } = room.repository;
      const ofPage = history.ofPage.bind(history);
      let readings = 0;
      history.ofPage = async (url) => {
        if (url.endsWith('later') && ++readings === 2) await room.detector.send('done', { withdrawn: ['plan'] });
        return ofPage(url);
      };
      await room.edit({ plan: 'embargoed', later: 'two' });
      const sent = await mails();
      expect(sent.at(-1)?.subject).to.equal(`Removed: ${SITE}plan`);
      expect(sent.at(-1)?.text?.split(`${SITE}plan`)).to.have.length(2);
      expect(JSON.stringify(sent)).not.to.contain('embargoed');
    });

    it('pauses for a wrong password, shows it nowhere, and goes on with a new one', async () => {
      const { id } = await add();
      box.password = 'another';
      await room.edit({ ferry: ferry({ time: '7' }) });
      const reports = await room.reach('paused');
      const shown = JSON.stringify([reports, room.logged, await refusalOf({ to: 'cy@example.org' })]);
      expect(shown).to.contain('refused the user or the password').and.not.to.contain(PASSWORD);
      await room.add({ to: 'bo@example.org', smtp: box.url.replace(PASSWORD, 'another'), replace: id });
      expect((await subjects()).slice(1)).to.eql(['Changed: Ferry']);
    });

    it('does not wait for one that never answers', async () => {
      await add();
      await box.close();
      const greetings: unknown[] = [];
      await box.start({ onConnect: (_session, greet) => void greetings.push(greet) });
      await room.edit({ ferry: ferry({ time: '7' }) });
      room.clock.skip(5000);
      await eventually(() => expect(greetings).to.have.length(1));
      await room.restart({ timeoutMs: 100 });
      expect((await room.reach('retrying'))[0].error).to.contain('did not finish');
    });
  });

  describe('over TLS from the start', () => {
    it('believes only the authorities of its server', async () => {
      const { cert, key, authorities } = newCertificate();
      await box.close();
      await box.start({ secure: true, cert: fs.readFileSync(cert), key: fs.readFileSync(key) });
      const smtp = box.url.replace('smtp:', 'smtps:');
      expect(await refusalOf({ smtp })).to.contain('--tls-ca');
      const tls = new TlsSettings();
      tls.replace({ authorities });
      await room.restart({ network: { tls } });
      await add({ smtp });
    });
  });

  it('is refused, and not saved, for whatever would keep it from ever being sent', async () => {
    const refusals: [Partial<AlertOrders>, string][] = [
      [{ smtp: undefined }, 'needs a mail server'],
      [{ smtp: `127.0.0.1:${PASSWORD}` }, 'Give --smtp as'],
      [{ smtp: box.url.replace('smtp:', 'smtps:') }, 'use smtp://'],
      [{ to: 'a@example.org, b@example.org' }, 'Give one e-mail address'],
      [{ to: 'a@example.org\r\nBcc: b@example.org' }, 'Give one e-mail address'],
      [{ from: 'Ada <a@example.org>' }, 'bare address'],
      [{ site: 'https://b.example/' }, 'not a site that this indexer watches'],
      [{ appears: ['€'] }, 'no letters or digits'],
      [{ where: ['price'] }, 'price<20'],
      [{ search: '-draft' }, 'only excludes'],
      [{ change: ['edited'] }, 'added, modified, removed'],
      [{ summary: 'weekly' }, 'hourly, daily'],
      [{ replace: 'alert-0' }, 'There is no alert-0'],
    ];
    for (const [orders, words] of refusals)
      expect(await refusalOf(orders))
        .to.contain(words)
        .and.not.to.contain(PASSWORD);
    box.refusals.push(550);
    expect(await refusalOf({})).to.contain('550 Not now. Nothing was saved.');
    expect(await room.list()).to.eql([]);
    await add();
    expect(await refusalOf({})).to.contain('sends this already');
    await add({ smtp: undefined, summary: 'daily' });
  });
});
