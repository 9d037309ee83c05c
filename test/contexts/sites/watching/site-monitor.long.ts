import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { webHostCommands } from '../../../../contexts/sites/commands/web-host-commands.ts';
import { SETTLE_TIMES } from '../../../../contexts/sites/watching/settle-times.ts';
import { hurried } from '../../../support/hurried.ts';
import { LeapingClock } from '../../../support/leaping-clock.ts';
import { eventually, writeFiles } from '../../../support/scratch.ts';
import { failureOf, LARGE_ROBOTS, linksTo, SITE, useSites } from '../fixture.ts';
import { useReaderJobs } from '../reader-jobs.ts';
import { useServedSites } from '../web-server.ts';

const FILES = { 'index.html': linksTo('a.html', 'b.html', 'new/deep/c.html'), 'a.html': 'one', 'b.html': 'two' };
/** Only a missing or half-written file is waited for, and for as long as any test may take. */
const PATIENT = { settleTimes: { ...SETTLE_TIMES, editMs: 10, deployMs: 10, unfinishedMs: 30_000 } };

/** Listens as a detector does, and keeps each page's text and all the texts that it ever saw. */
async function follow(site) {
  const follower = { texts: {}, seen: [], errors: [], cursor: '', work: Promise.resolve() };
  const pull = async () => {
    for (;;) {
      const { urls, cursor } = await site.service.changedSince(follower.cursor);
      if (urls.length === 0) return;
      for (const { url, version } of await site.service.read(urls)) {
        const text = version && (await site.service.getContents([version]))[0].text;
        follower.texts[url.slice(site.url.length)] = text;
        follower.seen.push(text);
      }
      follower.cursor = cursor;
    }
  };
  const hear = () => {
    follower.work = follower.work.then(pull).catch((error) => void follower.errors.push(error.message));
    return follower.work;
  };
  const stop = site.service.listen(hear);
  await site.service.survey();
  await hear();
  follower.seen = [];
  return { follower, stop, sees: (texts) => eventually(() => expect(follower.texts).to.include(texts)) };
}

function swapLink(link, target) {
  fs.symlinkSync(target, `${link}.next`);
  fs.renameSync(`${link}.next`, link);
}

describe('a live site', () => {
  const makeSite = useSites();
  const jobs = useReaderJobs();

  it('looks only at the URLs behind an edited file, whatever their query, escapes or links', async () => {
    const names = ['d/é.html', 'd/é.html?x=1', 'alias.html', 'chain.html', 'en/é.html'].map(encodeURI);
    const site = await makeSite({
      ...FILES,
      'index.html': linksTo('a.html', ...names),
      'd/é.html': 'old',
      'alias.html': { link: 'd/é.html' },
      'chain.html': { link: 'alias.html' },
      en: { link: 'd' },
    });
    const { sees } = await follow(site);
    jobs.forget();
    site.write({ 'd/é.html': 'new' });
    await sees(Object.fromEntries(names.filter((name) => !name.includes('?')).map((name) => [name, 'new'])));
    const looked = new Set(jobs.named('look').flatMap(({ targets }) => targets.map(({ url }) => url)));
    expect([...looked]).to.have.members(names.map((name) => SITE + name));

    swapLink(site.file('alias.html'), 'a.html');
    await sees({ 'alias.html': 'one', 'chain.html': 'one' });
    site.write({ 'a.html': 'three' });
    await sees({ 'chain.html': 'three' });
  });

  it('follows saves by rename, new and renamed folders, and removals', async () => {
    const site = await makeSite(FILES);
    const { sees } = await follow(site);
    for (const text of ['first', 'second']) {
      site.write({ '.a.html.swp': text });
      fs.renameSync(site.file('.a.html.swp'), site.file('a.html'));
      site.write({ 'new/deep/c.html': text });
      await sees({ 'a.html': text, 'new/deep/c.html': text });
    }
    fs.renameSync(site.file('new'), site.file('old'));
    await sees({ 'new/deep/c.html': undefined });
    fs.renameSync(site.file('old'), site.file('new'));
    await sees({ 'new/deep/c.html': 'second' });
    site.write({ 'new/deep/c.html': 'third', 'b.html': null });
    await sees({ 'new/deep/c.html': 'third', 'b.html': undefined });
  });

  it('follows robots.txt and sitemaps', async () => {
    const site = await makeSite({ ...FILES, 'lone.html': 'lone' });
    const { sees } = await follow(site);
    site.write({ 'sitemap.xml': `<urlset><url><loc>${SITE}lone.html</loc></url></urlset>` });
    await sees({ 'lone.html': 'lone' });
    site.write({ 'robots.txt': 'User-agent: *\nDisallow: /a.html' });
    await sees({ 'a.html': undefined });
  });

  it('does not publish a file that appears where only a former link led', async () => {
    const site = await makeSite({ ...FILES, 'a.html': linksTo('draft.html') });
    const { sees, follower } = await follow(site);
    site.write({ 'a.html': 'no link' });
    await sees({ 'a.html': 'no link' });
    site.write({ 'draft.html': 'secret', 'b.html': 'later' });
    await sees({ 'b.html': 'later' });
    expect(follower.seen).not.to.include('secret');
  });

  it('goes on after a swap of a link to the root, or of one higher up', async () => {
    const site = await makeSite({});
    const at = (name) => path.join(site.folder, name);
    for (const name of ['one/v1', 'one/v2', 'two/www']) writeFiles(at(name), { ...FILES, 'a.html': name });
    swapLink(at('one/www'), 'v1');
    swapLink(at('current'), 'one');
    site.root = at('current/www');
    await site.restart();
    const { sees } = await follow(site);
    for (const [link, target, text] of [
      ['one/www', 'v2', 'one/v2'],
      ['current', 'two', 'two/www'],
    ]) {
      swapLink(at(link), target);
      await sees({ 'a.html': text });
      site.write({ 'b.html': text });
      await sees({ 'b.html': text });
    }
  });

  it('tells of a root that is gone, and goes on when it is made again', async () => {
    const site = await makeSite(FILES);
    const { sees, follower } = await follow(site);
    fs.rmSync(site.root, { recursive: true });
    await eventually(() => expect(follower.errors.join()).to.match(/is missing/));
    site.write({ ...FILES, 'a.html': 'back' });
    await sees({ 'a.html': 'back' });
    site.write({ 'b.html': 'watched' });
    await sees({ 'b.html': 'watched' });
  });

  for (const [what, half] of [
    ['deleted', null],
    ['empty', ''],
    ['half written', '<html><p>half'],
  ]) {
    it(`shows neither a listener nor a survey a deploy in which a page is still ${what}`, async () => {
      const site = await makeSite(FILES, PATIENT);
      const visitor = site.visitor();
      await visitor.pass();
      const { sees, follower } = await follow(site);
      site.write({ 'a.html': half, 'b.html': 'early' });
      const pass = visitor.pass();
      await sleep(200);
      expect(follower.seen).to.deep.equal([]);
      site.write({ 'a.html': 'one', 'b.html': 'whole' });
      expect(await pass).to.deep.include({ modified: ['/b.html'], removed: [] });
      await sees({ 'b.html': 'whole' });
      expect(follower.seen).to.deep.equal(['whole']);
    });
  }

  it('holds back a page for as long as the next one is an empty temporary file, as in a slow rsync', async () => {
    const site = await makeSite(FILES, PATIENT);
    const { sees, follower } = await follow(site);
    site.write({ 'a.html': 'first', '.b.html.Xr3k9Q': '' });
    await sleep(300);
    expect(follower.seen).to.deep.equal([]);
    site.write({ '.b.html.Xr3k9Q': 'second' });
    fs.renameSync(site.file('.b.html.Xr3k9Q'), site.file('b.html'));
    await sees({ 'a.html': 'first', 'b.html': 'second' });
  });

  it('lets a survey wait for a deploy when nobody listens, too', async () => {
    const clock = new LeapingClock();
    const site = await makeSite(FILES, { clock, settleTimes: { ...SETTLE_TIMES, unfinishedMs: 6000 } });
    const visitor = site.visitor();
    await visitor.pass();
    site.write({ 'a.html': null });
    jobs.forget();
    const pass = visitor.pass();
    await eventually(() => expect(jobs.named('look')).not.to.be.empty);
    site.write({ 'a.html': 'again' });
    expect(await hurried(clock, pass)).to.deep.include({ modified: ['/a.html'], removed: [] });
  });

  it('loses no edit or new folder when another site overflows the queue of events', async function () {
    if (process.platform !== 'linux') this.skip();
    const capacity = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    const [noisy, site] = [await makeSite({ ...FILES, x: '', y: '' }), await makeSite(FILES)];
    const { sees } = await follow(site);
    for (const isClosed of [false, true]) {
      const { stop } = await follow(noisy);
      // Linux joins an event with the one before it, if they are alike.
      for (let count = 0; count <= capacity; count++) fs.utimesSync(noisy.file(count % 2 ? 'x' : 'y'), count, count);
      site.write({ 'a.html': `${isClosed}`, 'new/deep/c.html': 'made' });
      if (isClosed) stop();
      await sees({ 'a.html': `${isClosed}`, 'new/deep/c.html': 'made' });
      site.write({ 'new/deep/c.html': 'watched' });
      await sees({ 'new/deep/c.html': 'watched' });
      stop();
    }
  });

  it('goes on when an edit comes just as a survey of its own begins', async () => {
    const site = await makeSite(FILES);
    const { sees } = await follow(site);
    for (let delayMs = 10; delayMs <= 40; delayMs += 3) {
      site.write({ 'robots.txt': `# ${delayMs}` });
      await sleep(delayMs);
      site.write({ 'a.html': `${delayMs}` });
      await sees({ 'a.html': `${delayMs}` });
    }
  });

  it('takes no file or folder for an edit unless a known URL leads there', async () => {
    const files = { ...FILES, 'index.html': linksTo('a.html', 'b.html'), 'cache/old.html': 'x', 'real/b.html': 'two' };
    const site = await makeSite({ ...files, 'b.html': { link: 'real/b.html' } }, PATIENT);
    const { sees } = await follow(site);
    site.write({ cache: null, 'uploads/1/empty.html': '', 'empty.html': '', 'a.html': 'not held' });
    await sees({ 'a.html': 'not held' });
    site.write({ 'next/b.html': 'swapped' });
    fs.renameSync(site.file('real'), site.file('former'));
    fs.renameSync(site.file('next'), site.file('real'));
    await sees({ 'b.html': 'swapped' });
  });

  it('says how long an edit has waited, until it is listed', async () => {
    const site = await makeSite(FILES, PATIENT);
    const { sees, follower } = await follow(site);
    const waitingMs = async () => (await site.service.changedSince(follower.cursor)).waitingMs;
    site.write({ 'a.html': '' });
    await eventually(async () => expect(await waitingMs()).to.be.above(200));
    site.write({ 'a.html': 'whole' });
    await sees({ 'a.html': 'whole' });
    await eventually(async () => expect(await waitingMs()).to.equal(undefined));
  });

  it('holds watches only while somebody listens', async () => {
    const open = new Set();
    const watch = (folder, options, listener) => {
      const watcher = fs.watch(folder, options, listener).on('close', () => open.delete(watcher));
      open.add(watcher);
      return watcher;
    };
    const site = await makeSite(FILES, { watch });
    await site.pages();
    expect(open.size).to.equal(0);
    const { stop } = await follow(site);
    expect(open.size).to.be.above(0);
    stop();
    await eventually(() => expect(open.size).to.equal(0));
  });

  it('shares the watches above their roots among sites, and goes on when one has left', async () => {
    const watched: string[] = [];
    const watch = (folder, options, listener) => {
      watched.push(folder);
      return fs.watch(folder, options, listener);
    };
    const [one, other] = [await makeSite(FILES, { watch }), await makeSite(FILES, { watch })];
    const [{ stop }, { sees }] = [await follow(one), await follow(other)];
    expect(watched.filter((folder) => folder === path.parse(one.root).root)).to.have.length(1);
    stop();
    other.write({ 'robots.txt': 'User-agent: *\nDisallow: /a.html' });
    await sees({ 'a.html': undefined });
  });

  it('goes on for two sites when a folder above both is made again', async () => {
    const sites = [await makeSite({}), await makeSite({})];
    const above = path.join(sites[0].folder, 'above');
    const publish = (text) => writeFiles(above, { '0/index.html': text, '1/index.html': text });
    publish('first');
    const followers = [];
    for (const [index, site] of sites.entries()) {
      site.root = path.join(above, `${index}`);
      await site.restart();
      followers.push(await follow(site));
    }
    for (const text of ['second', 'third']) {
      fs.rmSync(above, { recursive: true });
      publish(text);
      for (const { sees } of followers) await sees({ '': text });
    }
    for (const name of ['0', '1']) fs.renameSync(path.join(above, name), path.join(above, `${name}.old`));
    await sleep(100);
    publish('fourth');
    for (const { sees } of followers) await sees({ '': 'fourth' });
  });

  it('grants a delay, or offers the least that its policy allows', async () => {
    const [usual, strict] = [await makeSite(FILES), await makeSite(FILES, { minDelayMs: 5000 })];
    expect(await usual.service.negotiate(10)).to.deep.equal({ delayMs: 1000, isLive: true });
    expect(await usual.service.negotiate(2000)).to.deep.equal({ delayMs: 2000, isLive: true });
    expect(await strict.service.negotiate(2000)).to.deep.equal({ delayMs: 5000, isLive: true });
  });

  it('polls for those who were promised a live site when watches run out, and promises it no more', async () => {
    let hasWatches = true;
    const watch = (folder, options, listener) => {
      if (hasWatches) return fs.watch(folder, options, listener);
      throw Object.assign(new Error('no space'), { code: 'ENOSPC' });
    };
    const site = await makeSite(FILES, { watch });
    await site.service.negotiate(1000);
    hasWatches = false;
    await site.restart();
    const { sees } = await follow(site);
    site.write({ 'a.html': 'polled' });
    await sees({ 'a.html': 'polled' });
    expect(await site.service.negotiate(1000)).to.deep.equal({ delayMs: 60_000, isLive: false });
    expect(site.warnings).to.have.length(1);
    expect(site.warnings[0]).to.include('max_user_watches');
  });

  it('parses a page once for several listeners, and surveys once for several who ask together', async () => {
    const site = await makeSite(FILES);
    const followers = [await follow(site), await follow(site), await follow(site)];
    site.write({ 'a.html': 'shared' });
    for (const { sees } of followers) await sees({ 'a.html': 'shared' });
    const parsed = jobs.named('read').flatMap(({ result }) => result.filter(({ content }) => content));
    expect(parsed).to.have.length(4); // Three pages, and one edit.

    // Too large for a glance, so that each survey shows among the thread's jobs.
    for (const { stop } of followers) stop();
    site.write({ 'robots.txt': LARGE_ROBOTS });
    jobs.forget();
    await Promise.all(followers.map(() => site.service.survey()));
    expect(jobs.named('listSitemaps')).to.have.length(1);
  });

  it('says when a cursor means nothing to it', async () => {
    const { service } = await makeSite(FILES);
    const first = await service.changedSince('');
    const answers = await Promise.all(
      [first.cursor, `${first.cursor}9`, 'other.0'].map((at) => service.changedSince(at)),
    );
    expect([first, ...answers].map(({ isRestart }) => isRestart)).to.deep.equal([undefined, undefined, true, true]);
  });

  describe('that is notified', () => {
    const serve = useServedSites();
    const notify = (site, ...urls) => webHostCommands(site.host).notify({ urls });

    it('looks at the URLs, and tells its listeners', async () => {
      const deaf = (folder, options) => fs.watch(folder, options);
      const site = await makeSite(FILES, { watch: deaf });
      const { sees } = await follow(site);
      site.write({ 'a.html': 'told', 'lone/index.html': 'lone' });
      expect(await notify(site, `${SITE}a.html#top`, `${SITE}lone/index.html`)).to.deep.equal([
        { site: SITE, urls: [`${SITE}a.html`, `${SITE}lone/`] },
      ]);
      await sees({ 'a.html': 'told', 'lone/': 'lone' });
    });

    it('fetches only those URLs from a web server, which it must otherwise poll', async () => {
      const site = await serve({ '/': linksTo('a', 'b'), '/a': 'one', '/b': 'two' });
      expect(await site.service.negotiate(1000)).to.deep.equal({ delayMs: 60_000, isLive: false });
      const { sees } = await follow(site);
      site.asked();
      Object.assign(site.routes, { '/a': 'told', '/lone': 'lone' });
      await notify(site, `${SITE}a`, `${SITE}lone`);
      await sees({ a: 'told', lone: 'lone' });
      expect(site.asked()).to.deep.equal(['/a 200', '/ 200', '/lone 200']);
    });

    it('keeps an unlinked page for the next visitor, but nothing private', async () => {
      const site = await makeSite({ 'index.html': 'home', 'lone.html': 'lone', '.secret.html': 'secret' });
      await notify(site, `${SITE}lone.html`, `${SITE}.secret.html`);
      expect(await site.pages()).to.deep.equal(['/', '/lone.html']);
    });

    it('names a URL of no site here, and announces the others', async () => {
      const site = await makeSite({ 'index.html': 'home', 'lone.html': 'lone' });
      const message = await failureOf(notify(site, '/a.html', `${SITE}lone.html`));
      expect(message).to.include('"/a.html" is on no site').and.include(SITE);
      expect(await site.pages()).to.include('/lone.html');
    });
  });
});
