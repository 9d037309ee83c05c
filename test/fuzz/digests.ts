import assert from 'node:assert/strict';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { pack } from '../../contexts/sites/digests/packing.ts';
import { rebuild, unpack } from '../../contexts/sites/digests/unpacking.ts';
import { versionOf } from '../../contexts/sites/digests/version.ts';
import type { PageContent } from '../../lib/services/site.ts';
import { digestOf, SITE } from '../contexts/sites/fixture.ts';
import type { Target } from './fuzz.ts';
import { mutateBytes, mutateJson } from './mutations.ts';

const text = Array.from({ length: 12 }, (_, hour) => `The tide at ${hour} is ${(hour * 37) % 11} feet. `).join('');
const base = { title: 'Tides', description: '潮', text, links: [`${SITE}v1/a`, `${SITE}v1/b`] };
const edited = { ...base, text: text.replace('at 5 is', 'at five was') };
const moved = { ...edited, links: [`${SITE}v2/a`, `${SITE}v2/b`] };
const byVersion = (pages: PageContent[]) => new Map(pages.map((page) => [versionOf(page), page]));
const BASES = byVersion([base]);

const added = (path: string, page: PageContent) => ({ change: 'added', url: SITE + path, version: versionOf(page) });
const DIGESTS = [
  [added('v1/', edited), { change: 'removed', url: `${SITE}old` }, added('copy', edited)],
  [{ ...added('v1/', edited), change: 'modified', base: versionOf(base) }],
  [added('v1/', edited), added('v2/', moved)],
].map((changes) => pack(digestOf(changes), byVersion([edited, moved]), { contents: BASES, twins: new Map() }));
const BODIES = DIGESTS.map((bytes) => brotliDecompressSync(bytes.subarray(1)).toString());
const QUICKLY = { params: { [constants.BROTLI_PARAM_QUALITY]: 0, [constants.BROTLI_PARAM_LGWIN]: 12 } };

export const digests: Target = {
  name: 'Digests',
  generate(dice) {
    if (dice.below(5) === 0) return mutateBytes(dice, dice.pick(DIGESTS));
    return Buffer.concat([DIGESTS[0].subarray(0, 1), brotliCompressSync(mutateJson(dice, dice.pick(BODIES)), QUICKLY)]);
  },
  decode(input) {
    const first = unpack(input);
    const { digest, contents } = 'digest' in first ? first : rebuild(first.body, BASES);
    for (const change of digest.changes) {
      if (change.change !== 'removed')
        assert.equal(versionOf(contents.get(change.version) as PageContent), change.version);
    }
  },
  isRefusal: (error) => error.message.startsWith('The digest '),
};
