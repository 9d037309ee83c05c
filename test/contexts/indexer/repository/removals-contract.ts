import { expect } from 'chai';
import type { Repository } from '../../../../contexts/indexer/repository/repository.ts';
import { DAY_MS, HOUR_MS } from '../../../../lib/time-units.ts';
import { FakeDetector, pageNames, pagesNamed, SITE } from './fixtures.ts';

const DOCS = `${SITE}docs/`;
const inFolder = (folder: string, count: number) => pageNames(count).map((name) => `${folder}/${name}`);

/** Holds, withdrawals and the operator's blocks. */
export function removalsContract(repository: () => Repository): void {
  const start = (names: string[], host?: string) => FakeDetector.start(repository(), pagesNamed(names), SITE, host);
  const shown = async () => (await repository().pages({ limit: 5000 })).map(({ url }) => url.slice(SITE.length));
  const feed = async (since: number) =>
    (await repository().changes({ since, limit: 100 })).map(({ change, url }) => `${change} ${url.slice(SITE.length)}`);

  /** Removes so many at a time, with this pause before each pass. Returns how many the index has lost. */
  async function removeInSteps(detector: FakeDetector, names: string[], size: number, pauseMs = 0) {
    const before = (await shown()).length;
    for (let first = 0; first < names.length; first += size) {
      detector.laterMs += pauseMs;
      await detector.send('done', { removed: names.slice(first, first + size) });
    }
    return before - (await shown()).length;
  }

  describe('removals over time', () => {
    const names = pageNames(100);

    it('holds a deploy that deletes in steps', async () => {
      expect(await removeInSteps(await start(names), names.slice(0, 45), 15)).to.equal(15);
      expect(await repository().site(SITE)).to.include({ heldRemovals: 30 });
    });

    it("holds what a crawl's revisits find over days, in any folder", async () => {
      const spread = ['a', 'b', 'c', 'd', 'e'].flatMap((folder) => inFolder(folder, 12));
      expect(await removeInSteps(await start([...spread, ...names], 'crawl'), spread, 1, 2 * HOUR_MS)).to.equal(20);
    });

    it('holds a site that shrinks day by day, and goes on doing so', async () => {
      expect(await removeInSteps(await start(names), names.slice(0, 75), 3, DAY_MS)).to.equal(36);
    });

    it('forgets removals after 30 days', async () => {
      expect(await removeInSteps(await start(names), names.slice(0, 45), 15, 31 * DAY_MS)).to.equal(45);
    });

    for (const [pauseMs, heldRemovals] of [
      [DAY_MS, 0],
      [0, 30],
    ]) {
      it(`${heldRemovals ? 'holds' : 'lets through'} pages that are replaced ${pauseMs ? 'daily' : 'within an hour'}`, async () => {
        const detector = await start(names);
        for (let day = 0; day < 5; day++) {
          detector.laterMs += pauseMs;
          const removed = names.slice(day * 10, day * 10 + 10);
          await detector.send('done', { removed, pages: pagesNamed(inFolder(`day-${day}`, 10)) });
        }
        expect(await repository().site(SITE)).to.include({ heldRemovals });
      });
    }

    it('does not count pages that have returned', async () => {
      const detector = await start(names);
      for (const first of [0, 0, 15]) {
        const some = names.slice(first, first + 15);
        expect(await detector.send('done', { removed: some })).to.include({ removed: 15 });
        await detector.send('done', { pages: pagesNamed(some) });
      }
    });

    it('counts afresh after an approval', async () => {
      const detector = await start(names);
      await removeInSteps(detector, names.slice(0, 30), 15);
      expect(await repository().releaseRemovals(SITE)).to.equal(15);
      expect(await removeInSteps(detector, names.slice(30, 45), 15)).to.equal(15);
    });

    it('keeps a hold, however long it waits', async () => {
      const detector = await start(names);
      await detector.send('done', { removed: names.slice(0, 30) });
      detector.laterMs = 100 * DAY_MS;
      expect(await detector.send('done', { removed: ['page-99'] })).to.include({ removed: 1, heldRemovals: 30 });
    });
  });

  describe('removals beside a hold', () => {
    const [news, shop] = [inFolder('news', 60), inFolder('shop', 60)];
    let detector: FakeDetector;
    beforeEach(async () => {
      detector = await start([...news, ...shop]);
      await detector.send('done', { removed: news.slice(0, 30) });
    });

    it('lets one page go, but not a trickle from the same folder', async () => {
      expect(await removeInSteps(detector, news.slice(30, 40), 1)).to.equal(1);
    });

    it('lets pages of another folder go, up to a threshold of their own', async () => {
      const outcome = await detector.send('done', { removed: [news[30], ...shop.slice(0, 15)] });
      expect(outcome).to.include({ removed: 15, heldRemovals: 31 });
      expect(await removeInSteps(detector, shop.slice(15, 30), 15)).to.equal(0);
    });

    it('lets pages of the same folder go an hour later', async () => {
      expect(await removeInSteps(detector, news.slice(30, 35), 5, HOUR_MS)).to.equal(5);
    });

    it('tells a new detector of the held pages, and keeps them held when it finds them missing', async () => {
      const inventory = await repository().inventory(SITE);
      expect(inventory.filter(({ version }) => version === '')).to.have.length(30);
      const heir = await FakeDetector.propose(repository());
      await heir.send('ready');
      expect(await heir.send('done', { removed: news.slice(0, 30) })).to.include({ removed: 0, heldRemovals: 30 });
    });

    it('hides a held page that is then withdrawn, and drops one that is excluded', async () => {
      const outcome = await detector.send('looking', { withdrawn: [news[0]], excluded: [news[1]] });
      expect(outcome).to.include({ removed: 2, heldRemovals: 29 });
    });
  });

  describe('a small site', () => {
    const names = ['', 'a', 'b', 'c', 'd'];

    for (const [what, removed, heldRemovals] of [
      ['holds the loss of every page', names, 5],
      ['holds the loss of its start page and most others', names.slice(0, 3), 3],
      ['may lose its start page alone', [''], 0],
      ['may lose all but its start page', names.slice(1), 0],
    ] as const) {
      it(what, async () => {
        expect(await (await start(names)).send('done', { removed: [...removed] })).to.include({ heldRemovals });
      });
    }

    it('is held when it is emptied and has no start page', async () => {
      expect(await removeInSteps(await start(['a', 'b']), ['a', 'b'], 2)).to.equal(0);
    });

    it('is held when revisits find its start page missing, and then the others', async () => {
      expect(await removeInSteps(await start(names, 'crawl'), names, 1)).to.equal(0);
    });
  });

  describe('withdrawals', () => {
    it('hide a page and its history before the pass ends', async () => {
      const detector = await FakeDetector.start(repository(), { a: 'secret', b: 'two' });
      await detector.send('done', { pages: { a: 'more secret' } });
      expect(await detector.send('looking', { withdrawn: ['a'] })).to.include({ removed: 1 });
      expect(await shown()).to.eql(['b']);
      const { history } = repository();
      for (const { seq } of await history.ofPage(`${SITE}a`))
        expect((await history.revision(`${SITE}a`, seq))?.texts).to.equal(undefined);
      expect(await repository().site(SITE)).to.include({ pages: 1 });
      await detector.send('done');
      expect(await feed(3)).to.eql(['removed a']);
    });

    it('are held past the threshold, but hidden, under a new detector too, and come back as added', async () => {
      const names = pageNames(30);
      const titled = Object.fromEntries(names.map((name) => [name, { title: 'Secret' }]));
      const detector = await FakeDetector.start(repository(), { ...titled, open: 'open' });
      expect(await detector.send('done', { withdrawn: names })).to.include({ removed: 30, heldRemovals: 30 });
      expect((await repository().heldPages(SITE))[0]).to.eql({ url: `${SITE}page-0`, title: '', isWithdrawn: true });
      await detector.send('done', { removed: names });
      const heir = await FakeDetector.start(repository(), { open: 'open' });
      expect(await shown()).to.eql(['open']);
      expect(await heir.send('done', { pages: { 'page-0': 'back' } })).to.include({ added: 1, heldRemovals: 29 });
      expect(await repository().releaseRemovals(SITE)).to.equal(0);
      expect(await feed(61)).to.eql(['added page-0']);
    });

    it("are never held, and never counted, when the host's operator excludes the pages", async () => {
      const names = pageNames(60);
      const detector = await start(names);
      await detector.send('done', { removed: ['page-59'] });
      expect(await detector.send('looking', { excluded: names.slice(0, 50) })).to.include({ removed: 50 });
      expect(await detector.send('done', { removed: ['page-58'] })).to.include({ removed: 1, heldRemovals: 0 });
    });

    for (const [who, cause, host, left] of [
      ['inner', 'withdrawn', undefined, []],
      ['inner', 'excluded', undefined, []],
      ['outer', 'withdrawn', undefined, []],
      ['outer', 'excluded', undefined, ['docs/a']],
      ['outer', 'withdrawn', 'atp://elsewhere.example', ['docs/a']],
    ] as const) {
      it(`${left.length ? 'leave' : 'hide'} a shared page that is ${cause} for the ${who} site${host ? ' at another host' : ''}`, async () => {
        const outer = await start(['docs/a']);
        const inner = await FakeDetector.start(repository(), { a: 'inner view' }, DOCS, host);
        await { inner, outer }[who].send('looking', { [cause]: [`${DOCS}a`] });
        expect(await shown()).to.eql(left);
      });
    }
  });

  describe("the operator's blocks", () => {
    const block = (...names: string[]) =>
      repository().setBlocks(
        SITE,
        names.map((name) => ({ url: SITE + name, isFolder: name.endsWith('/'), at: '' })),
      );

    it('keep pages out, in any spelling and from any site, and show them as they are now once lifted', async () => {
      const detector = await start(['a', 'ab', 'docs/b']);
      await FakeDetector.start(repository(), { b: 'inner view' }, DOCS);
      expect(await block('a', 'docs/')).to.include({ removed: 2 });
      await detector.send('done', { pages: { a: 'edited', '%61': 'again', 'docs/new': 'new' } });
      expect(await shown()).to.eql(['ab']);
      expect(await feed(4)).to.eql(['removed docs/b', 'removed a']);
      expect(await block('docs/')).to.include({ added: 2 });
      expect(await repository().history.wording(`${SITE}a`)).to.include({ text: 'edited' });
    });

    it('outlast the watch', async () => {
      await start(['a', 'b']);
      await block('a');
      await repository().unwatch(SITE, { keepPages: false });
      await start(['a', 'b']);
      expect(await shown()).to.eql(['b']);
    });

    it('reach the pages that a former watch has left', async () => {
      await start(['a', 'b']);
      await repository().unwatch(SITE, { keepPages: true });
      await block('a');
      expect(await shown()).to.eql(['b']);
    });
  });
}
