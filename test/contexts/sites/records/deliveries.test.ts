import { randomBytes } from 'node:crypto';
import { expect } from 'chai';
import { decodeDigest } from '../../../../contexts/sites/digests/codec.ts';
import { DAY_MS } from '../../../../lib/time-units.ts';
import { digestOf, failureOf, linksTo, SITE, useSites } from '../fixture.ts';

const TEXT = `${randomBytes(3000).toString('hex')} ${linksTo('x.html', 'y.html')}`;
/** Far less than `TEXT` compresses to. */
const SMALL = 500;

describe('The record of deliveries', () => {
  const makeSite = useSites();

  /** One file in two folders, and a detector whose posts all reach `held`, unless they are only packed. */
  async function watched() {
    const site = await makeSite({
      'index.html': linksTo('a/p.html', 'b/p.html'),
      'a/p.html': TEXT,
      'b/p.html': { link: '../a/p.html' },
    });
    const visitor = site.visitor();
    await visitor.pass();
    const held = new Map();
    const versions = new Map();
    async function pack(seq, page, epoch = 1) {
      const { version } = await site.read(page);
      const change = version ? { change: 'added', version, base: versions.get(page) } : { change: 'removed' };
      return site.service.pack({ ...digestOf([{ ...change, url: SITE + page }]), seq, epoch }, 'ada');
    }
    async function post(seq, page, epoch = 1) {
      const bytes = await pack(seq, page, epoch);
      const { contents, unfit } = await decodeDigest(bytes, async (_site, version) => held.get(version));
      expect(unfit).to.equal(undefined);
      for (const [version, content] of contents) {
        held.set(version, content);
        versions.set(page, version);
      }
      return bytes.length;
    }
    async function edit(content, days = 0) {
      site.write({ 'a/p.html': content });
      await visitor.pass();
      await wait(days);
    }
    async function wait(days) {
      for (const time of [days * DAY_MS, DAY_MS / 12]) {
        site.time += time;
        await site.service.survey();
      }
    }
    async function counts(page?) {
      const [{ confirmed, sent, outdated }] = await site.service.reportDeliveries(page && SITE + page);
      return [confirmed, sent, outdated];
    }
    return { site, versions, pack, post, edit, wait, counts };
  }

  it('keeps looking at an unlinked page whose removal is not confirmed, and so can say that it is withdrawn', async () => {
    const { site, post, wait, counts } = await watched();
    await post(1, 'a/p.html');
    site.write({ 'index.html': 'no links', 'a/p.html': null });
    await site.visitor().pass();
    await post(2, 'a/p.html');
    await site.service.confirm('ada', 1, 2, true);
    await wait(10);
    expect(await counts()).to.eql([0, 1, 0]);
    site.write({ 'robots.txt': 'User-agent: *\nDisallow: /a/' });
    await site.service.survey();
    expect(await site.read('a/p.html')).to.include({ reason: 'disallowed' });
  });

  it('keeps a base for an owner that is about, and lets it go when the owner has long been away', async () => {
    const { site, post, edit, wait } = await watched();
    await post(1, 'a/p.html');
    await edit(`${TEXT} more`, 20);
    await site.service.noteVisit('ada');
    await wait(20);
    expect(await post(2, 'a/p.html')).to.be.below(SMALL);
    await edit(`${TEXT} other`, 31);
    expect(await site.service.reportDeliveries()).to.deep.equal([]);
    expect(await post(3, 'a/p.html')).to.be.above(SMALL);
  });

  it('lets go of a version once a later one is confirmed, or many have followed it', async () => {
    const { site, versions, post, edit, wait } = await watched();
    const sent = [];
    for (const seq of [1, 2, 3, 4]) {
      await edit(`${TEXT} ${seq}`);
      await post(seq, 'a/p.html');
      sent.push(versions.get('a/p.html'));
    }
    await wait(1);
    expect(await failureOf(site.service.getContents([sent[0]]))).to.include('no content');
    expect(await site.service.getContents([sent[2]])).to.have.length(1);
    await site.service.confirm('ada', 1, 4);
    await wait(1);
    expect(await failureOf(site.service.getContents([sent[2]]))).to.include('no content');
  });

  it('sends the same text once across digests, though its links differ', async () => {
    const { site, post } = await watched();
    await post(1, 'a/p.html');
    await site.service.confirm('ada', 1, 1);
    await site.restart();
    expect(await post(2, 'b/p.html')).to.be.below(SMALL);
  });

  const doubts = {
    'its number comes again': ({ post }) => post(1, 'b/p.html'),
    'another detector packed it': ({ post }) => post(2, 'b/p.html', 2),
    'it is sent again': ({ post }) => post(2, 'a/p.html'),
    'the host has restarted': ({ site, post }) => site.restart().then(() => post(2, 'b/p.html')),
  };
  for (const [doubt, send] of Object.entries(doubts)) {
    it(`does not build on a page that may never have been posted, when ${doubt}`, async () => {
      const watch = await watched();
      await watch.pack(1, 'a/p.html');
      expect(await send(watch)).to.be.above(SMALL);
    });
  }

  it('tells confirmed pages from those that are only sent, or out of date, also under a new detector', async () => {
    const { site, post, edit, counts } = await watched();
    await post(1, '');
    await post(2, 'a/p.html');
    await site.service.confirm('ada', 1, 1);
    expect(await counts()).to.deep.equal([1, 1, 0]);
    await edit('new');
    expect(await counts('a/p.html')).to.deep.equal([0, 0, 1]);
    await post(2, 'a/p.html', 2);
    await site.service.confirm('ada', 2, 2);
    expect(await counts()).to.deep.equal([2, 0, 0]);
    await edit(null);
    await post(3, 'a/p.html', 2);
    expect(await counts()).to.deep.equal([1, 1, 0]);
    await site.service.confirm('ada', 2, 3);
    expect(await counts()).to.deep.equal([1, 0, 0]);
  });
});
