import { createPublicKey, verify } from 'node:crypto';
import fs from 'node:fs';
import { expect } from 'chai';
import { Webhook, WebhookAsymmetric } from 'standardwebhooks';
import { systemClock } from '../../../../contexts/common/time/clock.ts';
import { signedHeaders } from '../../../../contexts/indexer/feeds/delivery/webhook.ts';
import { Feeds } from '../../../../contexts/indexer/feeds/feeds.ts';
import { SqliteFeedStore } from '../../../../contexts/indexer/sqlite/sqlite-feed-store.ts';
import { SqliteRepository } from '../../../../contexts/indexer/sqlite/sqlite-repository.ts';
import { eventually, rejectionOf, scratchFolder } from '../../../support/scratch.ts';
import { contentOfHtml, FakeDetector, pageNames, pagesNamed } from '../repository/fixtures.ts';
import { StandIn } from './fixtures.ts';

const KEY = 'abcdef0123456789';
const RUN = { progress: () => {}, item: async () => {}, signal: new AbortController().signal };

describe('Subscriptions', () => {
  let standIn: StandIn;
  let folder: string;
  let repository: SqliteRepository;
  let feeds: Feeds;
  let detector: FakeDetector;

  async function open({ laterMs = 0, timeoutMs = 20_000, index = 'index.db' } = {}) {
    const clock = { ...systemClock, now: () => Date.now() + laterMs };
    repository = new SqliteRepository(`${folder}/${index}`);
    feeds = new Feeds(repository, new SqliteFeedStore(`${folder}/feeds.db`), () => {}, { clock, timeoutMs });
    await feeds.start();
  }

  async function close() {
    await feeds.close();
    await repository.close();
  }

  const restart = (options = {}) => close().then(() => open(options));
  const addWebhook = (options = {}) => feeds.commands.addWebhook({ url: standIn.url, scheme: 'hmac', ...options });
  const pathsIn = ({ data }: { data: { changes: { url: string }[] } }) =>
    data.changes.map(({ url }) => url.slice(standIn.url.length));
  const reaches = (state: string, kind: 'webhook' | 'indexnow' = 'webhook') =>
    eventually(async () => {
      const [report] = await feeds.commands.subscribers({ kind });
      expect(report?.state).to.equal(state);
      return report;
    });

  beforeEach(async () => {
    standIn = await new StandIn().start();
    folder = scratchFolder();
    await open();
    detector = await FakeDetector.start(repository, { old: 'old' }, standIn.url);
  });
  afterEach(() => close().then(() => standIn.close()));

  describe('to webhooks', () => {
    it('signs as the reference library does', () => {
      const secret = `whsec_${Buffer.from(Array.from({ length: 32 }, (_, byte) => byte)).toString('base64')}`;
      const body = JSON.stringify({ type: 'site.changed', data: { added: ['/a.html'] } });
      expect(signedHeaders('webhook-1', secret, { id: 'msg_1', body }, 1.7e12)).to.eql({
        'webhook-id': 'msg_1',
        'webhook-timestamp': '1700000000',
        'webhook-signature': 'v1,N5c46jOga6WTjDMO1spiQZghgPmGKrpheSKlG7+B+Tc=',
      });
    });

    it('is verified by the standardwebhooks package, with a shared secret and with a public key', async () => {
      await detector.send('done', { pages: { café: 'new' } });
      const shared = await addWebhook({ since: 0 });
      await standIn.received(1);
      const pair = await addWebhook({ scheme: 'ed25519', since: 0, site: standIn.url });
      const messages = await standIn.received(2);
      for (const [index, verifier] of [new Webhook(shared.key), new WebhookAsymmetric(pair.id, [pair.key])].entries()) {
        const { body } = standIn.posts[index];
        const headers = standIn.posts[index].headers as Record<string, string>;
        expect(verifier.verify(body, headers)).to.eql(messages[index]);
        expect(() => verifier.verify(`${body} `, headers)).to.throw('No matching signature');
      }
    });

    it('signs with a key pair, of which the receiver has only the public key', async () => {
      const { key } = await addWebhook({ scheme: 'ed25519', since: 0 });
      await standIn.received(1);
      const [{ headers, body }] = standIn.posts;
      const x = Buffer.from(key.slice('whpk_'.length), 'base64').toString('base64url');
      const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
      const signature = Buffer.from(/^v1a,(\S+)/.exec(String(headers['webhook-signature']))?.[1] ?? '', 'base64');
      const signed = Buffer.from(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`);
      expect(verify(null, signed, publicKey, signature)).to.equal(true);
    });

    it("sends a site's new changes in order and in batches, and its events", async () => {
      await addWebhook({ site: standIn.url });
      await FakeDetector.start(repository, { other: 'site' });
      await feeds.announce('site.outage', { site: 'https://a.example/' });
      await detector.send('done', { pages: pagesNamed(pageNames(250)) });
      expect((await standIn.received(3)).flatMap(pathsIn)).to.deep.equal(pageNames(250));
      await feeds.announce('site.outage', { site: standIn.url });
      expect((await standIn.received(4))[3]).to.deep.include({ type: 'site.outage', data: { site: standIn.url } });
    });

    it('retries the same message after a restart, when it is due, before any later one', async () => {
      standIn.replies.push([503, { 'retry-after': '3600' }]);
      await addWebhook({ since: 0 });
      const { nextAttemptAt } = await reaches('retrying');
      expect(Date.parse(nextAttemptAt as string) - Date.now()).to.be.within(3_500_000, 3_600_000);
      await detector.send('done', { pages: { new: 'new' } });
      await restart();
      expect(await reaches('retrying')).to.include({ queued: 1, behind: 1, failures: 1, error: 'it answered 503' });

      await restart({ laterMs: 3_600_000 });
      expect((await standIn.received(3)).map(pathsIn)).to.deep.equal([['old'], ['old'], ['new']]);
      const [first, second, third] = standIn.posts.map(({ headers }) => headers);
      expect(second['webhook-id']).to.equal(first['webhook-id']).and.not.equal(third['webhook-id']);
      expect(second['webhook-timestamp']).not.to.equal(first['webhook-timestamp']);
      await reaches('idle');
    });

    it('goes on when the clock has been set back, after a delivery and after a failure', async () => {
      await addWebhook({ since: 0 });
      await reaches('idle');
      standIn.replies.push([503, { 'retry-after': '3600' }]);
      await restart({ laterMs: -3_600_000 });
      await FakeDetector.start(repository, { old: 'old', new: 'new' }, standIn.url);
      await reaches('retrying');
      await restart({ laterMs: -30 * 86_400_000 });
      expect((await standIn.received(3)).map(pathsIn)).to.deep.equal([['old'], ['new'], ['new']]);
    });

    it('counts a redirect and a silence as failures, and pauses at 410 with nothing lost', async () => {
      standIn.replies.push([307, { location: '/elsewhere' }], [410], 'silence');
      const { id } = await addWebhook({ since: 0 });
      expect((await reaches('retrying')).error).to.equal('it answered 307');
      await feeds.commands.resumeSubscriber({ kind: 'webhook', id });
      expect(await reaches('paused')).to.include({ queued: 1 });
      await restart({ timeoutMs: 50 });
      await feeds.commands.resumeSubscriber({ kind: 'webhook', id });
      expect(await reaches('retrying')).to.include({ queued: 1, error: 'it did not answer in 0.05 s' });
    });

    it('stops without waiting for an answer, and sends that message again', async () => {
      standIn.replies.push('silence');
      await addWebhook({ since: 0 });
      await standIn.received(1);
      await restart();
      expect((await standIn.received(2)).map(pathsIn)).to.deep.equal([['old'], ['old']]);
    });

    it('starts again with an index that was made anew', async () => {
      await addWebhook();
      await restart({ index: 'new.db' });
      await FakeDetector.start(repository, { anew: 'text' }, standIn.url);
      expect((await standIn.received(1)).map(pathsIn)).to.deep.equal([['anew']]);
    });

    it('starts again with a restored index, though its feed has grown past the place since', async () => {
      await close();
      fs.copyFileSync(`${folder}/index.db`, `${folder}/backup.db`);
      await open();
      await addWebhook();
      await FakeDetector.start(repository, { old: 'old', lost: 'text' }, standIn.url);
      await standIn.received(1);
      await reaches('idle');
      const { next } = await feeds.commands.follow({ seq: 0 }, RUN);

      const backup = new SqliteRepository(`${folder}/backup.db`);
      await FakeDetector.start(backup, { old: 'old', other: 'text', third: 'text' }, standIn.url);
      await backup.close();
      await restart({ index: 'backup.db' });
      expect((await standIn.received(2)).map(pathsIn)).to.deep.equal([['lost'], ['old', 'other', 'third']]);
      expect((await rejectionOf(feeds.commands.follow(next, RUN))).message).to.contain('--since 0');
    });

    it('refuses a twin, an unwatched site and a start past the end', async () => {
      await addWebhook();
      expect((await rejectionOf(addWebhook())).message).to.contain('already');
      expect((await rejectionOf(addWebhook({ site: 'https://b.example/' }))).message).to.contain('not a site');
      expect((await rejectionOf(addWebhook({ site: standIn.url, since: 9 }))).message).to.contain('ends at 1');
    });
  });

  describe('to IndexNow', () => {
    const add = (options = {}) => {
      const { url } = standIn;
      return feeds.commands.addIndexNow({ url, site: url, key: KEY, keyLocation: `${url}k.txt`, since: 0, ...options });
    };

    it('uses no key that is malformed, unpublished, different or too deep in the site', async () => {
      const refusal = async (options = {}) => (await rejectionOf(add(options))).message;
      expect(await refusal({ key: 'short' })).to.contain('8 to 128');
      expect(await refusal()).to.contain('it answered 404');
      standIn.files.set('/k.txt', `<html>${KEY}`).set('/deep/k.txt', KEY);
      expect(await refusal()).to.contain('it holds something else');
      expect(await refusal({ keyLocation: `${standIn.url}deep/k.txt` })).to.contain('covers only');
      expect(await feeds.commands.subscribers({ kind: 'indexnow' })).to.deep.equal([]);
    });

    it('submits no page of which only the surroundings have changed', async () => {
      standIn.files.set('/k.txt', KEY);
      const page = (menu: string) => contentOfHtml(`<nav>${menu}</nav><main>Tides</main>`);
      await detector.send('done', { pages: { a: page('Ash') } });
      const { seq } = await repository.feedHead();
      await detector.send('done', { pages: { a: page('Ash Oak'), oak: 'An oak.' } });
      await add({ since: seq });
      expect((await standIn.received(1))[0].urlList).to.eql([`${standIn.url}oak`]);
    });

    it('submits each changed URL once a batch, and at most 10,000 at a time', async () => {
      standIn.files.set('/k.txt', `\uFEFF${KEY}\r\n`);
      standIn.replies.push([202]);
      await detector.send('done', { pages: pagesNamed(pageNames(10_000)) });
      await detector.send('done', { removed: ['page-9999', 'old'] });
      await add();
      await eventually(async () => {
        const [report] = await feeds.commands.subscribers({ kind: 'indexnow' });
        expect(report.deliveredAt).to.be.a('string');
      });
      await restart({ laterMs: 60_000 });
      const [first, second] = await standIn.received(2);
      const { url } = standIn;
      expect(first).to.include({ host: new URL(url).host, key: KEY, keyLocation: `${url}k.txt` });
      expect(first.urlList).to.have.length(10_000);
      expect(second.urlList).to.have.members([`${url}page-9999`, `${url}old`]);
      expect(standIn.posts[0].headers['content-type']).to.equal('application/json; charset=utf-8');
    });

    it('tries again by itself while the engine has yet to verify the key', async () => {
      standIn.files.set('/k.txt', KEY);
      standIn.replies.push([403, {}, JSON.stringify({ errorCode: 'SiteVerificationNotCompleted' })]);
      await add();
      const { error } = await reaches('retrying', 'indexnow');
      expect(error).to.equal('it answered 403: the engine has yet to verify the key');
      await restart({ laterMs: 60_000 });
      const [first, second] = await standIn.received(2);
      expect(second).to.eql(first);
      await reaches('idle', 'indexnow');
    });

    it('retries at 429, pauses at 400, 403 and 422, and checks the key again to resume', async () => {
      standIn.files.set('/k.txt', KEY);
      standIn.replies.push([429], [400], [403], [422]);
      const { id } = await add();
      const resume = () => feeds.commands.resumeSubscriber({ kind: 'indexnow', id });
      await reaches('retrying', 'indexnow');
      for (const status of [400, 403, 422]) {
        await resume();
        expect((await reaches('paused', 'indexnow')).error).to.contain(`it answered ${status}: `);
      }
      standIn.files.clear();
      expect((await rejectionOf(resume())).message).to.contain('The key is not at');
    });
  });
});
