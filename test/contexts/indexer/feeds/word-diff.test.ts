import { expect } from 'chai';
import fc from 'fast-check';
import { diffPages } from '../../../../contexts/indexer/feeds/word-diff.ts';
import { describeDiff } from '../../../../contexts/tools/cli/reports/page-diff.ts';

const page = (text: string) => ({ title: '', description: '', text, links: [] });
const shown = (before: string, after: string, hasColour = false) =>
  describeDiff(diffPages(page(before), page(after)), hasColour).slice(2);

describe('diffPages', () => {
  it('marks whole words and phrases, and single characters of unspaced scripts', () => {
    expect(shown('The quick brown fox.', 'The slow red fox!')).to.deep.equal([
      '  The [-quick brown-]{+slow red+} fox[-.-]{+!+}',
    ]);
    expect(shown('我喜欢熊猫', '我喜欢小猫')).to.deep.equal(['  我喜欢[-熊-]{+小+}猫']);
  });

  it('shows changes that lie far apart as passages of their own', () => {
    const lines = shown(`one ${'and so on '.repeat(50)}two`, `1 ${'and so on '.repeat(50)}2`);
    expect(lines).to.have.length(2);
    expect(lines[0]).to.match(/^ {2}\[-one-]\{\+1\+} and so on.{20,60} …$/);
    expect(lines[1]).to.match(/^ {2}… .{20,60} \[-two-]\{\+2\+}$/);
  });

  it("adds colour of its own, and lets none of a page's through", () => {
    expect(shown('a', 'a\x1b[2J', true)).to.deep.equal(['  a\x1b[32m{+\\u001b[2J+}\x1b[39m']);
  });

  it('gives pieces that make up both texts, with or without time to compare', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'b', ' ', '. ', '猫', '😀', '\u0301') });
    fc.assert(
      fc.property(text, text, fc.constantFrom(0, 2000), (before, after, limitMs) => {
        const pieces = diffPages(page(before), page(after), limitMs).text;
        const without = (unwanted: string) => pieces.map(({ kind, text }) => (kind === unwanted ? '' : text)).join('');
        expect([without('added'), without('removed')]).to.deep.equal([before, after]);
      }),
    );
  });

  it('finds a word in each of many places of a long page', () => {
    const sentences = (word: string) =>
      page(Array.from({ length: 20_000 }, (_, n) => `Boat ${n} leaves ${n % 200 ? 'soon' : word} today.`).join(' '));
    const { text, isCoarse } = diffPages(sentences('early'), sentences('late'), 60_000);
    const changes = text.filter(({ kind }) => kind !== 'same').map((piece) => piece.text);
    expect(changes).to.eql(Array.from({ length: 100 }, () => ['early', 'late']).flat());
    expect(isCoarse).to.equal(false);
  });

  it('gives up on words when two long texts differ all over', () => {
    const words = (step: number) => page(Array.from({ length: 50_000 }, (_, n) => (n * step) % 499).join(' '));
    expect(diffPages(words(1), words(7), 50).isCoarse).to.equal(true);
  });
});
