import { randomBytes } from 'node:crypto';
import { expect } from 'chai';
import type { Repository } from '../../../../contexts/indexer/repository/repository.ts';
import { versionOf } from '../../../../contexts/sites/digests/version.ts';
import { addToChecksum } from '../../../../lib/digest.ts';
import { FakeDetector, pageNames, pagesNamed, SITE } from './fixtures.ts';
import { historyContract, type StoredUndos } from './history-contract.ts';
import { removalsContract } from './removals-contract.ts';

const DOCS = `${SITE}docs/`;

/** `open` gives an empty repository in each test, and the same data again when a test calls it twice. */
export function repositoryContract(open: () => Promise<Repository>, storedUndos: StoredUndos): void {
  let repository: Repository;
  beforeEach(async () => {
    repository = await open();
  });

  const feed = async (since = 0): Promise<string[]> =>
    (await repository.changes({ since, limit: 1000 })).map(({ change, url }) => `${change} ${url.slice(SITE.length)}`);
  const texts = async (site?: string): Promise<string[]> =>
    (await repository.pages({ site, limit: 1000 })).map(({ text }) => text);

  historyContract(() => repository, storedUndos);
  removalsContract(() => repository);

  describe('watches', () => {
    it('keeps the present watch in force until its successor is ready', async () => {
      const first = await FakeDetector.start(repository, { a: 'one' });
      const overtaken = await FakeDetector.propose(repository);
      const second = await FakeDetector.propose(repository);
      expect(await repository.watches()).to.have.length(1);
      expect(await repository.site(SITE)).to.deep.include({
        watch: first.watch,
        seq: 2,
        pages: 1,
        bytesReceived: 200,
        lastContact: 2000,
      });

      expect(await second.send('ready')).to.deep.include({ applied: true, replaced: [first.watch, overtaken.watch] });
      expect(await repository.site(SITE)).to.deep.include({ watch: second.watch, pages: 1 });
      expect(await first.send('done')).to.include({ applied: false, reason: 'stale' });
      expect(await overtaken.send('ready')).to.include({ applied: false, reason: 'stale' });
    });

    it('drops a proposal whose first digest is a failure', async () => {
      const first = await FakeDetector.start(repository, {});
      const second = await FakeDetector.propose(repository);
      expect(await second.send('failed')).to.deep.include({ applied: true, replaced: [] });
      expect(await second.send('ready')).to.include({ reason: 'stale' });
      expect(await repository.site(SITE)).to.deep.include({ watch: first.watch });
    });

    it('abandons proposals only, and never reuses their epochs', async () => {
      const first = await FakeDetector.start(repository, {});
      const { watch } = await FakeDetector.propose(repository);
      await repository.abandonWatch(SITE, watch.epoch);
      await repository.abandonWatch(SITE, first.watch.epoch);
      expect(await new FakeDetector(repository, watch).send('ready')).to.include({ reason: 'stale' });
      expect(await first.send('done')).to.include({ applied: true });
      expect((await FakeDetector.propose(repository)).watch.epoch).to.be.above(watch.epoch);
    });

    it('does not list a site that only has a proposal', async () => {
      await FakeDetector.propose(repository);
      expect(await repository.watches()).to.deep.equal([]);
      expect(await repository.site(SITE)).to.equal(undefined);
    });

    it('keeps request numbers and an unfinished pass across a restart', async () => {
      const before = await FakeDetector.start(repository, { a: 'one', b: 'two' });
      await before.send('looking', { removed: ['a'] });
      const request = await repository.nextRequest(SITE);
      await repository.close();

      repository = await open();
      const after = Object.assign(new FakeDetector(repository, before.watch), { seq: before.seq });
      expect(await repository.nextRequest(SITE)).to.be.above(request);
      expect(await after.send('done')).to.include({ removed: 1 });
    });
  });

  describe('digests', () => {
    it('records what really changed, whatever the detector calls it', async () => {
      const detector = await FakeDetector.start(repository, { a: 'one', b: 'two', c: 'three' });
      const outcome = await detector.send('done', { pages: { a: 'one', b: '2', d: 'four' }, removed: ['c', 'never'] });
      expect(outcome).to.include({ added: 1, modified: 1, removed: 1 });
      expect(await feed(3)).to.deep.equal(['modified b', 'added d', 'removed c']);
      expect(await texts()).to.deep.equal(['one', '2', 'four']);
    });

    it('applies a repeated digest once', async () => {
      const detector = await FakeDetector.start(repository, { a: 'one' });
      detector.seq--;
      expect(await detector.send('done', { pages: { a: 'other' } })).to.include({ reason: 'duplicate' });
      expect(await repository.site(SITE)).to.include({ seq: 2, fault: undefined, bytesReceived: 200 });
      expect(await texts()).to.deep.equal(['one']);
    });

    it('shows a gap until the site is watched again', async () => {
      const detector = await FakeDetector.start(repository, {});
      detector.seq++;
      expect(await detector.send('done', { pages: { a: 'one' } })).to.include({ reason: 'gap' });
      expect(await repository.site(SITE)).to.include({ fault: 'a digest was lost', seq: 2, pages: 0 });
      await FakeDetector.start(repository, {});
      expect(await repository.site(SITE)).to.include({ fault: undefined });
    });

    it('takes no notice of another aglet', async () => {
      const { watch } = await FakeDetector.start(repository, {});
      const other = Object.assign(new FakeDetector(repository, { ...watch, agletId: 'other' }), { seq: 2 });
      expect(await other.send('done', { pages: { a: 'one' } })).to.include({ reason: 'foreign' });
      expect(await repository.site(SITE)).to.include({ fault: undefined, seq: 2, pages: 0 });
    });

    for (const url of [
      'https://b.example/docs/a',
      `${SITE}docs-old/a`,
      `${DOCS}../a`,
      `${DOCS}%2e%2e/a`,
      `${DOCS}a\0`,
    ]) {
      it(`refuses the whole of a digest for ${DOCS} that names ${JSON.stringify(url)}`, async () => {
        const detector = await FakeDetector.start(repository, {}, DOCS);
        expect(await detector.send('done', { pages: { a: 'one', [url]: 'two' } })).to.include({ reason: 'foreign' });
        expect(await repository.site(DOCS))
          .to.include({ pages: 0 })
          .and.have.property('fault')
          .that.includes('outside');
      });
    }
  });

  describe('removals', () => {
    it('waits for the end of the pass, and forgets a removal that is taken back', async () => {
      const detector = await FakeDetector.start(repository, { a: 'one', b: 'two' });
      await detector.send('looking', { removed: ['a', 'b'] });
      await detector.send('failed');
      expect(await texts()).to.have.length(2);
      await detector.send('done', { pages: { b: 'two' } });
      expect(await feed(2)).to.deep.equal(['removed a']);
    });

    for (const [count, total, held] of [
      [20, 21, 0],
      [21, 210, 0],
      [21, 209, 21],
    ] as const) {
      it(`${held ? 'holds' : 'applies'} the removal of ${count} of ${total} pages`, async () => {
        const detector = await FakeDetector.start(repository, pagesNamed(pageNames(total)));
        const outcome = await detector.send('done', { removed: pageNames(count) });
        expect(outcome).to.include({ removed: count - held, heldRemovals: held });
        expect(await repository.site(SITE)).to.include({ pages: total - count + held, heldRemovals: held });
      });
    }

    it('lets returning pages out of a hold without a change, and keeps the rest', async () => {
      const names = pageNames(30);
      const detector = await FakeDetector.start(repository, pagesNamed(names));
      await detector.send('done', { removed: names });
      expect(await detector.send('looking', { pages: pagesNamed(names.slice(1)) })).to.include({ heldRemovals: 1 });
      expect(await detector.send('done')).to.include({ heldRemovals: 1 });
      expect(await feed(30)).to.deep.equal([]);
    });

    it('releases held removals, but not those of a pass that is still running', async () => {
      const detector = await FakeDetector.start(repository, { ...pagesNamed(pageNames(30)), a: 'one' });
      await detector.send('done', { removed: pageNames(30) });
      await detector.send('looking', { removed: ['a'] });
      expect(await repository.releaseRemovals(SITE)).to.equal(30);
      expect(await feed(31)).to.have.length(30);
      expect(await texts()).to.deep.equal(['one']);
    });

    it('removes the pages that a new detector does not find', async () => {
      await FakeDetector.start(repository, { a: 'one', b: 'two' });
      await FakeDetector.start(repository, { a: 'one' });
      expect(await feed(2)).to.deep.equal(['removed b']);
    });

    it('holds them if they are many', async () => {
      await FakeDetector.start(repository, pagesNamed(pageNames(30)));
      await FakeDetector.start(repository, {});
      expect(await repository.site(SITE)).to.include({ pages: 30, heldRemovals: 30 });
    });

    it('keeps them until a pass is whole, and keeps a page that cannot be read', async () => {
      await FakeDetector.start(repository, { hub: 'hub', child: 'child' });
      const detector = await FakeDetector.propose(repository);
      await detector.send('ready');
      await detector.send('looking', { failed: ['hub'] });
      expect(await detector.send('done')).to.include({ removed: 0 });
      await detector.send('done', { failed: ['never-indexed'], isWhole: true });
      expect(await feed(2)).to.deep.equal(['removed child']);
    });
  });

  describe('keeping in step', () => {
    const checksum = async () =>
      (await repository.inventory(SITE))
        .filter(({ version }) => version)
        .reduce((sum, { url, version }) => addToChecksum(sum, url, version), 0);

    it('follows the checksum through additions, modifications and held removals', async () => {
      const detector = await FakeDetector.start(repository, { ...pagesNamed(pageNames(30)), a: 'one' });
      await detector.send('done', { pages: { a: 'uno', b: 'two' }, removed: pageNames(30) });
      await detector.send('done', { pages: { 'page-0': 'back' }, removed: ['page-1'] });
      expect((await repository.inventory(SITE)).filter(({ version }) => version)).to.have.length(3);
      expect(await detector.send('alive', { checksum: await checksum() })).to.include({ fault: undefined });
      expect((await detector.send('alive', { checksum: 1 })).fault).to.include('does not hold the pages');
      expect(await detector.send('done', { pages: { c: 'late' } })).to.include({ reason: 'faulty' });
    });

    it('counts inherited pages as reported', async () => {
      await FakeDetector.start(repository, { a: 'one' });
      const heir = await FakeDetector.propose(repository);
      await heir.send('ready', { checksum: await checksum() });
      expect(await heir.send('done', { isWhole: true })).to.include({ removed: 0, fault: undefined });
    });

    it('lets nothing build on a copy that a difference did not fit', async () => {
      const detector = await FakeDetector.start(repository, { a: 'one' });
      expect((await detector.send('done', { unfit: ['a'] })).fault).to.include(`${SITE}a`);
      expect(await repository.inventory(SITE)).to.eql([{ url: `${SITE}a`, version: '' }]);
      expect(await texts()).to.eql(['one']);
    });

    it('keeps the source of a page, and tells the feed nothing of it', async () => {
      const detector = await FakeDetector.start(repository, { a: 'one' });
      for (const html of ['<p>one', '<div>one']) await detector.send('done', { pages: { a: { text: 'one', html } } });
      expect(await feed(1)).to.eql([]);
      const [{ version }] = await repository.inventory(SITE);
      expect(await repository.content(SITE, version)).to.include({ html: '<div>one' });
    });
  });

  describe('overlapping sites', () => {
    let outer: FakeDetector;
    let inner: FakeDetector;
    beforeEach(async () => {
      outer = await FakeDetector.start(repository, { 'docs/a': 'outer view', home: 'home' });
      inner = await FakeDetector.start(repository, { a: 'inner view' }, DOCS);
    });

    it('shows one page, as the inner site sees it, under either site', async () => {
      await outer.send('done', { pages: { 'docs/a': 'outer view again' } });
      expect(await feed()).to.deep.equal(['added docs/a', 'added home', 'modified docs/a']);
      expect(await texts(SITE)).to.deep.equal(['inner view', 'home']);
      expect(await texts(DOCS)).to.deep.equal(['inner view']);
    });

    it('removes a page once when the inner site reports it first', async () => {
      await inner.send('done', { removed: ['a'] });
      await outer.send('done', { removed: ['docs/a'] });
      expect(await feed(3)).to.deep.equal(['removed docs/a']);
    });

    it('removes a page once when the outer site reports it first', async () => {
      expect(await outer.send('done', { removed: ['docs/a'] })).to.include({ removed: 0 });
      await inner.send('done', { removed: ['a'] });
      expect(await feed(3)).to.deep.equal(['removed docs/a']);
    });

    it('keeps the outer copy of such a page for differences to build on', async () => {
      const [{ version }] = await repository.inventory(SITE);
      await inner.send('done', { removed: ['a'] });
      expect(await repository.content(SITE, version)).to.include({ text: 'outer view' });
    });

    it('leaves a page to the outer site when the inner one no longer reaches it', async () => {
      await FakeDetector.start(repository, {}, DOCS);
      expect(await texts(DOCS)).to.deep.equal(['outer view']);
    });
  });

  describe('a site within another, at another host', () => {
    const ELSEWHERE = 'atp://elsewhere.example';

    it('is closed to the outer host, however that spells its URLs', async () => {
      const outer = await FakeDetector.start(repository, { home: 'home' });
      await FakeDetector.start(repository, { a: 'inner view' }, DOCS, ELSEWHERE);
      const pages = pagesNamed(['docs/a', 'docs/new', '%64ocs/new', '/docs/new'], 'forged');
      expect(await outer.send('done', { pages })).to.include({ applied: true, added: 0, modified: 0 });
      await outer.send('done', { removed: ['docs/a'] });
      expect(await feed(2)).to.deep.equal([]);
      expect(await texts(SITE)).to.deep.equal(['inner view', 'home']);
    });

    it('loses what the outer host said before, until it is unwatched or the two share a host', async () => {
      await FakeDetector.start(repository, { 'docs/b': 'outer view' });
      await FakeDetector.start(repository, {}, DOCS, ELSEWHERE);
      await repository.unwatch(DOCS, { keepPages: false });
      await FakeDetector.start(repository, {}, DOCS, ELSEWHERE);
      await (await FakeDetector.propose(repository, SITE, {}, ELSEWHERE)).send('ready');
      expect(await feed(1)).to.deep.equal(['removed docs/b', 'added docs/b', 'removed docs/b', 'added docs/b']);
    });
  });

  describe('reading', () => {
    it('pages through pages and through the feed', async () => {
      await FakeDetector.start(repository, { c: 'three', '': 'home', b: { title: 'B', text: 'two' } });
      await FakeDetector.start(repository, { a: 'elsewhere' }, 'https://b.example/');
      const pages = await repository.pages({ site: SITE, after: SITE, limit: 1 });
      expect(pages).to.deep.equal([{ url: `${SITE}b`, title: 'B', text: 'two' }]);
      expect(await repository.pages({ site: SITE, after: `${SITE}c`, limit: 5 })).to.deep.equal([]);
      const entries = await repository.changes({ since: 1, limit: 1 });
      expect(entries.map(({ at: _, ...entry }) => entry)).to.deep.equal([
        { seq: 2, url: SITE, change: 'added', site: SITE },
      ]);
    });

    it('treats SQL and its wildcards as text', async () => {
      const text = `'); DROP TABLE changes; -- 🐼`;
      await FakeDetector.start(repository, { 'a_c/x': text, 'abc/x': 'other' });
      expect(await texts(`${SITE}a_c/`)).to.deep.equal([text]);
    });

    it('keeps very long URLs apart and in the order of their bytes', async () => {
      const long = randomBytes(6000).toString('hex');
      const names = ['B', '_', 'a', `a${long}`, `a${long}B`, `a${long}a`, 'b'];
      const pages = Object.fromEntries(names.map((name, index) => [name, String(index)]).reverse());
      const detector = await FakeDetector.start(repository, pages);
      await detector.send('done', { failed: [`a${long}B`] });
      expect((await texts()).join('')).to.equal('0123456');
      const [next] = await repository.pages({ after: `${SITE}a${long}`, limit: 1 });
      expect(next.text).to.equal('4');
      expect(await repository.history.ofPage(next.url)).to.have.length(1);
      expect(await repository.standing(SITE, next.url)).to.include({ failure: 'It answered 503.' });
    });

    it('gives a projection only the newest state of each page, in bounded batches', async () => {
      const detector = await FakeDetector.start(repository, { a: 'one', b: 'two', c: 'three' });
      await detector.send('done', { pages: { a: 'uno' }, removed: ['b'] });
      const updates = await repository.updates({ since: 0, limit: 10, characters: 100 });
      expect(updates.map(({ seq, content }) => [seq, content?.text])).to.deep.equal([
        [3, 'three'],
        [4, 'uno'],
        [5, undefined],
      ]);
      expect(await repository.updates({ since: 0, limit: 10, characters: 1 })).to.have.length(1);
      expect(await repository.feedHead()).to.include({ seq: 5 });
    });
  });

  describe('large and odd input', () => {
    it('takes and removes more pages than one batch holds', async () => {
      await FakeDetector.start(repository, pagesNamed(pageNames(2501)));
      expect(await repository.site(SITE)).to.include({ pages: 2501 });
      expect(await repository.unwatch(SITE, { keepPages: false })).to.include({ removed: 2501 });
      expect(await repository.feedHead()).to.include({ seq: 5002 });
    });

    it('gives back text with NUL and lone surrogates as it came', async () => {
      const odd = 'a\0b\ud800c\udc00 \x010041 \\ "{,}" 🐼';
      const content = { title: odd, description: 'NULL', text: odd, links: [odd], html: odd };
      const detector = await FakeDetector.start(repository, { a: `${odd}!` });
      await detector.send('done', { pages: { a: content }, error: odd });
      expect(await repository.content(SITE, versionOf(content))).to.deep.equal(content);
      expect(await repository.watch(SITE)).to.include({ error: odd });
      expect((await repository.history.revision(`${SITE}a`))?.texts?.before.text).to.equal(`${odd}!`);
      expect(await repository.pages({ limit: 1 })).to.deep.equal([{ url: `${SITE}a`, title: odd, text: odd }]);
      expect(await repository.content(odd, odd)).to.equal(undefined);
      expect(await new FakeDetector(repository, { ...detector.watch, site: odd }).send('done')).to.include({
        reason: 'stale',
      });
      expect((await detector.send('done', { unfit: [odd] })).fault).to.include(odd);
    });

    it('says why it cannot watch a site whose own URL is very long', async () => {
      const refusal = await FakeDetector.propose(repository, `${SITE}${'a'.repeat(3000)}/`).catch(String);
      expect(refusal).to.include('may have 2048 characters');
    });

    it('gives back text that looks like its own escapes as it came', async () => {
      const text = '\uffffaglets-json:"a"';
      await FakeDetector.start(repository, { a: text, b: '\x010041' });
      expect(await texts()).to.deep.equal([text, '\x010041']);
    });

    it('measures a batch of updates as JavaScript measures text', async () => {
      await FakeDetector.start(repository, { a: '🐼🐼', b: 'two' });
      expect(await repository.updates({ since: 0, limit: 10, characters: 4 })).to.have.length(1);
    });
  });
}
