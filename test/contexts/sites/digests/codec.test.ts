import { randomBytes } from 'node:crypto';
import { brotliCompressSync, constants } from 'node:zlib';
import { expect } from 'chai';
import { DIGEST_SIZE_LIMIT, decodeDigest, encodeDigest } from '../../../../contexts/sites/digests/codec.ts';
import { serializeContent, versionOf } from '../../../../contexts/sites/digests/version.ts';
import { DIGEST_CONTENT_LIMIT } from '../../../../lib/services/site.ts';
import { digestOf, failureOf, SITE } from '../fixture.ts';

const content = { title: 'Tides', description: '', text: 'High at noon \0 \ud800 潮', links: [SITE] };

function packed(page = content, paths = ['a.html']) {
  const version = versionOf(page);
  const changes = paths.map((path) => ({ change: 'added', url: SITE + path, version }));
  return { digest: digestOf(changes), contents: new Map([[version, page]]) };
}

function handMade(body) {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1 };
  return Buffer.concat([Buffer.of(1), brotliCompressSync(body, { params })]);
}

describe('A version', () => {
  it('depends on every field, and not on their order', () => {
    const { title, ...rest } = content;
    expect(versionOf({ ...rest, title })).to.equal(versionOf(content));
    for (const edit of [{ title: 'x' }, { description: 'x' }, { text: 'x' }, { links: [] }, { html: '' }]) {
      expect(versionOf({ ...content, ...edit })).not.to.equal(versionOf(content));
    }
  });
});

describe('The digest codec', () => {
  it('gives back what it was given', async () => {
    const original = packed();
    original.digest.changes.push({ change: 'removed', url: `${SITE}b.html` });
    original.digest.failures.push({ url: `${SITE}c.html`, reason: 'it is too large' });
    expect(await decodeDigest(await encodeDigest(original))).to.deep.equal(original);
  });

  it('sends identical content once', async () => {
    const page = { ...content, text: randomBytes(20_000).toString('base64') };
    const once = await encodeDigest(packed(page));
    const thrice = await encodeDigest(packed(page, ['a.html', 'b.html', 'c.html']));
    expect(thrice.length - once.length).to.be.below(200);
  });

  it('carries a page of the largest size @long', async () => {
    const empty = { ...content, text: '' };
    const page = { ...empty, text: 'a'.repeat(DIGEST_CONTENT_LIMIT - serializeContent(empty).length) };
    const { contents } = await decodeDigest(await encodeDigest(packed(page)));
    expect([...contents.keys()]).to.deep.equal([versionOf(page)]);
  });

  it('refuses to encode what could not be decoded', async () => {
    expect(await failureOf(encodeDigest({ ...packed(), contents: new Map() }))).to.include(`${SITE}a.html`);
    expect(await failureOf(encodeDigest({ ...packed(), digest: { ...digestOf([]), seq: 0 } }))).to.include('seq');
    const wordy = { ...digestOf([]), error: 'a'.repeat(DIGEST_SIZE_LIMIT) };
    expect(await failureOf(encodeDigest({ ...packed(), digest: wordy }))).to.include('over 40 MB');
  });

  const body = (fields) => handMade(JSON.stringify({ digest: packed().digest, pages: [content], ...fields }));
  const refusals = [
    ['no bytes', () => Buffer.of(), 'empty'],
    ['another format', () => Buffer.of(2, 0), 'format 2'],
    ['bytes that were cut short', () => body({}).subarray(0, 40), 'damaged'],
    ['text that is not JSON', () => handMade('hello'), 'damaged'],
    ['more than the size limit', () => handMade(Buffer.alloc(DIGEST_SIZE_LIMIT + 1)), 'over 40 MB'],
    ['a field of the wrong type', () => body({ pages: [{ ...content, title: 1 }] }), 'pages.0'],
    ['content that is not its version', () => body({ pages: [{ ...content, text: 'Low' }] }), 'no content'],
  ];
  for (const [what, bytes, message] of refusals) {
    it(`refuses to decode ${what}`, async () => {
      expect(await failureOf(decodeDigest(bytes()))).to.include(message);
    });
  }
});
