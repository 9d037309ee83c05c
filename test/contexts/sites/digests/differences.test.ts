import { randomBytes } from 'node:crypto';
import { expect } from 'chai';
import fc from 'fast-check';
import { decodeDigest, encodeDigest } from '../../../../contexts/sites/digests/codec.ts';
import { applyEdits, findEdits } from '../../../../contexts/sites/digests/edits.ts';
import { writeBody } from '../../../../contexts/sites/digests/format.ts';
import { pack } from '../../../../contexts/sites/digests/packing.ts';
import { readBody } from '../../../../contexts/sites/digests/schema.ts';
import { rebuild } from '../../../../contexts/sites/digests/unpacking.ts';
import { versionOf } from '../../../../contexts/sites/digests/version.ts';
import { digestOf, failureOf, SITE } from '../fixture.ts';

const SEEDED = { seed: 4434, numRuns: 200 };
const word = fc.constantFrom(
  'tide ',
  'ferry. ',
  'The harbour is shut. ',
  '潮。',
  '😀',
  '\ud83d',
  '"',
  '\\',
  '\n',
  '<p>',
);
const text = fc.array(word, { maxLength: 80, size: 'max' }).map((words) => words.join(''));
const link = fc.constantFrom('a/1', 'a/2', 'b/1', 'b/c/1').map((path) => SITE + path);
const page = fc.record(
  { title: text, description: text, text, links: fc.array(link), html: text },
  { requiredKeys: ['title', 'description', 'text', 'links'], noNullPrototype: true },
);

const byVersion = (pages) => new Map(pages.map((each) => [versionOf(each), each]));
const pageOf = (text, links = []) => ({ title: 'Tides', description: '', text, links });
const noise = (sentences) => Array.from({ length: sentences }, () => `${randomBytes(30).toString('hex')} is so. `);

/** The arguments that pack each `[before, after, url]`. */
function release(pairs) {
  const changes = pairs.map(([before, after, url], index) => ({
    change: 'modified',
    url: url ?? `${SITE}${index}`,
    version: versionOf(after),
    base: versionOf(before),
  }));
  const bases = { contents: byVersion(pairs.map(([before]) => before)), twins: new Map() };
  return { digest: digestOf(changes), contents: byVersion(pairs.map(([, after]) => after)), bases };
}

describe('Edits', () => {
  it('turn any text into any other, with or without time to search', () => {
    const deadline = fc.constantFrom(0, Number.POSITIVE_INFINITY);
    fc.assert(
      fc.property(text, text, deadline, (before, after, end) => {
        expect(applyEdits(before, findEdits(before, after, end))).to.equal(after);
      }),
      SEEDED,
    );
  });

  it('turn a long text into one with pieces put in, taken out and repeated', () => {
    const place = fc.nat(20_000);
    const splices = fc.array(fc.tuple(place, fc.nat(3000), place, fc.nat(3000)), { maxLength: 6 });
    const sentences = fc.constantFrom(noise(300).join(''), 'The same again. '.repeat(1300));
    fc.assert(
      fc.property(sentences, splices, (before, steps) => {
        const after = steps.reduce(
          (text, [at, dropped, from, copied]) =>
            text.slice(0, at) + before.slice(from, from + copied) + text.slice(at + dropped),
          before,
        );
        expect(applyEdits(before, findEdits(before, after, 0))).to.equal(after);
      }),
      SEEDED,
    );
  });

  it('are small for a new title and footer, even with no time to search', () => {
    const body = noise(1000).join('');
    expect(findEdits(`Manual 1.1 ${body} Version 1.1.`, `Manual 1.2 ${body} Version 1.2.`, 0)).to.deep.equal([
      ...[9, -1, '2'],
      ...[body.length + 12, -1, '2'],
    ]);
  });

  it('hold only the words that changed', () => {
    const before = noise(200);
    const after = before.map((sentence, index) => (index % 50 === 7 ? sentence.replace(' is ', ' was ') : sentence));
    expect(JSON.stringify(findEdits(before.join(''), after.join(''), Infinity))).to.have.length.below(120);
  });
});

describe('A digest of differences', () => {
  it('rebuilds any pages from their bases and from each other', () => {
    const entry = fc.tuple(page, page, link, fc.subarray(['title', 'description', 'text', 'links']));
    fc.assert(
      fc.property(fc.array(entry, { maxLength: 4 }), text, (entries, shared) => {
        const { digest, contents, bases } = release(
          entries.map(([before, other, url, edited], index) => {
            const edits = Object.fromEntries(edited.map((field) => [field, other[field]]));
            return [before, { ...before, ...edits, ...(index % 2 && { text: shared }) }, url];
          }),
        );
        const unpacked = rebuild(readBody(pack(digest, contents, bases)), bases.contents);
        expect(unpacked.contents).to.deep.equal(contents);
        expect(unpacked.unfit).to.equal(undefined);
      }),
      SEEDED,
    );
  });

  it('never gives a wrong page, whatever the base has become', () => {
    fc.assert(
      fc.property(page, page, text, (before, wrong, more) => {
        const after = { ...before, text: before.text + more };
        const { digest, contents, bases } = release([[before, after]]);
        const unpacked = rebuild(readBody(pack(digest, contents, bases)), new Map([[versionOf(before), wrong]]));
        expect([...unpacked.contents.values()]).to.deep.equal(unpacked.unfit ? [] : [after]);
      }),
      SEEDED,
    );
  });

  it('lists the pages whose base is missing as unfit, and keeps the others', async () => {
    const [kept, lost] = [pageOf(noise(50).join('')), pageOf(noise(50).join(''))];
    const { bases, ...packed } = release([kept, lost].map((each) => [each, { ...each, title: 'New' }]));
    const bytes = await encodeDigest(packed, bases);
    expect(bytes.length).to.be.below(400);
    const { digest, unfit } = await decodeDigest(bytes, async (_site, version) => byVersion([kept]).get(version));
    expect(digest.changes).to.deep.equal([packed.digest.changes[0]]);
    expect(unfit).to.deep.equal([`${SITE}1`]);
  });

  it('may not expand a few bytes into more than a digest holds', async () => {
    const base = pageOf('a'.repeat(2_000_000), Array(1000).fill(SITE));
    const change = (index, version = `v${index}`) => ({ change: 'added', url: SITE + index, version, base: 'b' });
    const many = (make) => Array.from({ length: 20 }, (_, index) => make(index));
    const bodies = [
      { digest: digestOf(many((index) => change(index))), pages: many(() => ({ edits: [] })) },
      { digest: digestOf(many((index) => change(index, versionOf(base)))), pages: [{ edits: [] }] },
      { digest: digestOf([change(0)]), pages: [{ edits: [], move: [SITE, 'a'.repeat(200_000)] }] },
    ];
    for (const body of bodies) {
      expect(await failureOf(decodeDigest(writeBody(body), async () => base))).to.include('over 32 MB');
    }
  });
});
