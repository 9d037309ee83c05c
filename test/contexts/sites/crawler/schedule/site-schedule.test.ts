import path from 'node:path';
import { expect } from 'chai';
import { rankOf, reportOn } from '../../../../../contexts/sites/crawler/schedule/explain.ts';
import type { SiteSchedule } from '../../../../../contexts/sites/crawler/schedule/site-schedule.ts';
import type { CrawlRig } from '../../../../bench/crawl-rig.ts';
import { scratchFolder } from '../../../../support/scratch.ts';
import { flatSite, HOUR, Liking, MINUTE, numbered, type Pages, SITE, still, useRigs, wordlessLinks } from './sites.ts';

const scheduleOf = (rig: CrawlRig, site = SITE) => rig.crawls.schedule(site) as SiteSchedule;
const rank = (rig: CrawlRig, page: string) => rankOf(scheduleOf(rig), SITE + page);
const times = (asked: string[], page: string) => asked.filter((each) => each === page).length;
const onDisk = () => ({ file: path.join(scratchFolder(), 'crawl.db') });
const sitemapOf = (entries: Record<string, string>) =>
  `<urlset>${Object.entries(entries)
    .map(([page, hints]) => `<url><loc>${SITE}${page}</loc>${hints}</url>`)
    .join('')}</urlset>`;

describe("A crawl's schedule", () => {
  const rigOf = useRigs();

  describe('for revisits', () => {
    it('follows how often the text of a page changes, and not its markup', async () => {
      const pages = flatSite({
        news: (now) => `shift ${Math.floor(now / (8 * HOUR))}`,
        noise: (now) => `<!-- ${now} -->same`,
      });
      const rig = rigOf(pages);
      await rig.watch(SITE);
      await rig.advance(10 * 24 * HOUR);
      rig.asked();
      await rig.advance(4 * 24 * HOUR);
      const asked = rig.asked();
      expect(times(asked, 'news')).to.be.within(15, 40);
      expect(times(asked, 'noise')).to.be.at.most(3);
      expect((await rank(rig, 'news'))?.revisit?.changeEveryMs).to.be.within(3 * HOUR, 12 * HOUR);
      expect((await rank(rig, 'noise'))?.revisit?.history.map(({ isChanged }) => isChanged))
        .to.include(false)
        .and.not.include(true);
    });

    it('spreads pages that were fetched together, keeps to --max-delay, and tells the detector', async () => {
      const pages = flatSite(still(numbered('p', 20)));
      const rig = rigOf(pages);
      await rig.watch(SITE, { maxDelayMs: HOUR });
      const version = rig.versions.get(`${SITE}p7`);
      rig.asked();
      Object.assign(pages, { p7: 'edited', p8: undefined });
      await rig.advance(HOUR);
      const visits = rig.requests.filter(({ url }) => /p\d/.test(url));
      expect(new Set(visits.map(({ url }) => url)).size).to.equal(20);
      expect(new Set(visits.map(({ at }) => Math.floor(at / MINUTE))).size).to.be.above(8);
      expect(rig.versions.get(`${SITE}p7`)).not.to.equal(version);
      expect(rig.versions.size).to.equal(20);
    });

    it('tells of a missing start page before any other, whichever falls due first', async () => {
      const pages = flatSite(still(numbered('p', 20)));
      const rig = rigOf(pages);
      await rig.watch(SITE, { maxDelayMs: HOUR });
      for (const name of Object.keys(pages)) pages[name] = undefined;
      for (let minute = 0; minute < 60 && rig.versions.size === 21; minute++) await rig.advance(MINUTE);
      expect(rig.versions.size).to.be.within(1, 20);
      expect(rig.versions.has(SITE)).to.equal(false);
    });

    it('takes no maintenance page for a page, though a dead link is the first to meet it', async () => {
      const pages = flatSite({ dead: 404, a: 'alder', b: 'birch' });
      const rig = rigOf(pages);
      await rig.watch(SITE, { maxDelayMs: HOUR });
      const before = new Map(rig.versions);
      let isDown = false;
      for (const [name, page] of Object.entries(pages)) {
        pages[name] = () => {
          isDown ||= name === 'dead';
          return isDown ? '<title>Maintenance</title>Back soon.' : (page as string);
        };
      }
      await rig.advance(3 * HOUR);
      expect(isDown).to.equal(true);
      expect(rig.versions).to.eql(before);
    });

    it('fetches nothing early after a restart, and everything on a sync', async () => {
      const rig = rigOf(flatSite(still(['a', 'b'])), { ...onDisk(), settings: { minInterval: HOUR } });
      await rig.watch(SITE);
      const before = await rank(rig, 'a');
      rig.asked();
      await rig.restart();
      expect(await rank(rig, 'a')).to.deep.equal(before);
      await rig.advance(HOUR - 1);
      expect(rig.requests).to.eql([]);
      await rig.sync(SITE);
      expect(rig.asked()).to.have.members(['', 'a', 'b']);
      await rig.restart();
      await rig.advance(48 * HOUR);
      expect(rig.asked()).to.include.members(['a', 'b']);
    });

    it('asks a failing page less and less often, and keeps it', async () => {
      const pages = flatSite(still(['a']));
      const rig = rigOf(pages);
      await rig.watch(SITE);
      pages.a = 500;
      await rig.sync(SITE);
      rig.asked();
      await rig.advance(12 * HOUR);
      const at = rig.requests.filter(({ url }) => url.endsWith('/a')).map((each) => each.at);
      expect(at.length).to.be.within(6, 8);
      expect(at[5] - at[4]).to.be.above(8 * (at[1] - at[0]));
      expect(rig.versions.has(`${SITE}a`)).to.equal(true);
    });

    it('stops when the site is down, says so once, and goes on with what was due', async () => {
      const pages = flatSite(still(['a', 'b']));
      const rig = rigOf(pages, { settings: { minInterval: 2 * HOUR, maxInterval: 2 * HOUR } });
      await rig.watch(SITE);
      rig.asked();
      pages['robots.txt'] = 503;
      await rig.advance(24 * HOUR);
      expect(rig.requests.splice(0).map(({ purpose }) => purpose)).to.eql(['robots']);
      expect(rig.failures).to.have.length(1);
      pages['robots.txt'] = undefined;
      await rig.survey(SITE);
      expect(rig.asked()).to.have.members(['', 'a', 'b']);
    });

    it('takes first guesses from a sitemap, whose lastmod brings a check forward but puts none off', async () => {
      const listed = (lastmod: string) =>
        sitemapOf({
          often: '<changefreq>hourly</changefreq><lastmod>2001-01-01</lastmod>',
          rare: `<changefreq>never</changefreq><lastmod>${lastmod}</lastmod>`,
          minor: '<priority>0.1</priority>',
          major: '<priority>1.0</priority>',
        });
      const pages: Pages = {
        '': 'home',
        ...still(['often', 'rare', 'minor', 'major']),
        'sitemap.xml': listed('2029-12-30'),
      };
      const rig = rigOf(pages);
      await rig.watch(SITE);
      expect(rig.asked()).to.eql(['', 'major', 'often', 'rare', 'minor']);
      await rig.advance(2.5 * HOUR);
      expect(rig.asked().filter(Boolean).sort()).to.eql(['major', 'often']);
      pages['sitemap.xml'] = listed('2030-01-01');
      await rig.advance(12 * HOUR);
      expect(times(rig.asked(), 'rare')).to.equal(1);
      await rig.advance(7 * 24 * HOUR);
      expect(times(rig.asked(), 'rare')).to.equal(1);
    });

    for (const schedule of ['manual', '0 3 * * *']) {
      it(`revisits nothing by itself with the schedule "${schedule}"`, async () => {
        const rig = rigOf(flatSite(still(['a', 'b'])));
        await rig.watch(SITE, { schedule });
        rig.asked();
        await rig.advance(1000 * HOUR);
        expect(rig.requests).to.eql([]);
        await (schedule === 'manual' ? rig.sync(SITE) : rig.survey(SITE));
        expect(rig.asked()).to.have.members(['', 'a', 'b']);
      });
    }
  });

  describe('for the frontier', () => {
    const dull = numbered('dull', 30);
    const site = (): Pages => ({
      '': `${wordlessLinks([...dull, 'about-seals', 'about-owls'])}<a href="hub" title="seals"></a>`,
      ...still([...dull, 'about-seals', 'about-owls', 'deep', 'deeper']),
      hub: `more seals ${wordlessLinks(['deep'])}`,
      dull0: `owls ${wordlessLinks(['deeper'])}`,
    });

    it('is breadth-first when nothing steers', async () => {
      const rig = rigOf(site());
      await rig.watch(SITE);
      expect(rig.asked()).to.eql(['', ...dull, 'about-seals', 'about-owls', 'hub', 'deeper', 'deep']);
    });

    it("goes by anchors, the URL's words and the relevance of linking pages", async () => {
      const rig = rigOf(site(), { steering: new Liking('seals') });
      await rig.watch(SITE, { maxPages: 12 });
      const asked = rig.asked();
      expect(asked.slice(0, 3)).to.eql(['', 'hub', 'about-seals']);
      expect(asked).to.have.length(12).and.include('deep');
    });

    it('is ranked again when interests change, with no page fetched twice', async () => {
      const steering = new Liking();
      const rig = rigOf(site(), { steering, ...onDisk() });
      await rig.watch(SITE, { maxPages: 3 });
      expect((await rank(rig, 'deeper'))?.place).to.eql({ number: 32, of: 32 });
      steering.changeTo('owls');
      await rig.restart();
      expect(await rank(rig, 'deeper')).to.deep.include({
        place: { number: 2, of: 32 },
        score: { value: 0.1, parts: { anchor: 0, url: 0, sources: 0.1 } },
        links: [{ source: `${SITE}dull0`, anchor: '', sourceRelevance: 1 }],
      });
      steering.changeTo('seals');
      await rig.settle();
      rig.asked();
      await rig.watch(SITE, { maxPages: 5 });
      expect(rig.asked()).to.eql(['hub', 'about-seals']);
    });

    it('counts only pages towards --max-pages, and says that its walk is partial', async () => {
      const rig = rigOf({
        ...flatSite({ gone: 404, barred: 'x', ...still(['a', 'b', 'c']) }),
        'robots.txt': 'User-agent: *\nDisallow: /barred',
      });
      await rig.watch(SITE, { maxPages: 3 });
      expect(rig.asked()).to.eql(['', 'gone', 'a', 'b']);
      expect(reportOn(scheduleOf(rig))).to.deep.include({
        waiting: 1,
        limits: ['max-pages'],
        reachedFetchLimit: undefined,
      });
    });
  });

  describe('for budgets', () => {
    it("keeps to a site's budget across a restart, and gives revisits their turn beside a long frontier", async () => {
      const rig = rigOf(flatSite(still(numbered('p', 200))), { ...onDisk(), settings: { maxInterval: 10 * MINUTE } });
      await rig.watch(SITE, { maxRequests: '60/hour' });
      await rig.restart();
      expect(rig.requests).to.have.length(6);
      expect(reportOn(scheduleOf(rig))).to.deep.include({
        limits: ['site-budget'],
        siteBudget: { rate: '60/hour', spent: 6 },
      });
      await rig.advance(HOUR - 1);
      expect(rig.requests.length).to.be.within(59, 61);
      expect(rig.requests.filter(({ status }) => status === 304).length).to.be.within(15, 30);
      expect(rig.versions.size).to.be.above(25);
    });

    it("spends the indexer's budget on the best URLs of all sites", async () => {
      const other = 'https://other.test/';
      const wanted = numbered(`${other}seals`, 12);
      const pages = { ...flatSite(still(numbered('p', 12))), [other]: wordlessLinks(wanted), ...still(wanted) };
      const rig = rigOf(pages, {
        steering: new Liking('seals'),
        settings: { maxRequests: '10/hour', minInterval: 9 * HOUR },
      });
      await rig.watch(SITE);
      await rig.watch(other);
      expect(reportOn(scheduleOf(rig)).limits).to.eql(['indexer-budget']);
      rig.asked();
      await rig.advance(4 * HOUR);
      expect(rig.asked()).to.eql([...wanted, ...numbered('p', 12)]);
      expect(reportOn(scheduleOf(rig)).limits).to.eql([]);
    });

    it('revisits pages of interest more often when it cannot revisit all', async () => {
      const restless = (word: string) => (now: number) => `${word} ${Math.floor(now / HOUR)}`;
      const pages = flatSite({
        liked: restless('seals'),
        ...Object.fromEntries(numbered('p', 9).map((name) => [name, restless('owls')])),
      });
      const rig = rigOf(pages, { steering: new Liking('seals'), settings: { maxInterval: 30 * MINUTE } });
      await rig.watch(SITE);
      await rig.watch(SITE, { maxRequests: '12/hour' });
      await rig.advance(12 * HOUR);
      const asked = rig.asked();
      expect(times(asked, 'liked')).to.be.above(2 * times(asked, 'p0'));
      expect(times(asked, 'p0')).to.be.above(2);
    });
  });
});
