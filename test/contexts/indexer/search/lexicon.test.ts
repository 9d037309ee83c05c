import { expect } from 'chai';
import { newStemmer } from 'snowball-stemmers';
import { Lexicon, lexiconOf, listed } from '../../../../contexts/indexer/search/indexing/lexicon.ts';
import { stemOf } from '../../../../contexts/indexer/search/text/stems.ts';
import { termsOf } from '../../../../contexts/indexer/search/text/words.ts';
import { Dice } from '../../../../contexts/tools/testing/dice.ts';

const BITS = [...' ,.;:!?_-()"’#+/\n1aAy中文。，ßü½\u0301я😀', '. ', '::', 'C++', 'fileName', '\ud800'];

const textOf = (dice: Dice, bits: string[], length: number): string =>
  Array.from({ length }, () => dice.pick(bits)).join('');

describe('a lexicon', () => {
  it('has the terms that a query has, in any text, be its words new or known', () => {
    const [dice, lexicon] = [new Dice(1), new Lexicon('en')];
    // The last is longer than any buffer that is kept.
    for (const length of [0, 1, 2, ...Array<number>(300).fill(40), 80_000]) {
      const text = textOf(dice, BITS, length);
      for (const time of ['first', 'second']) expect(listed(lexicon.termsIn(text)), time).to.deep.equal(termsOf(text));
    }
  });

  it('is forgotten once it knows too much, and still serves the page that has it', () => {
    const lexicon = lexiconOf('xx');
    const [word] = lexicon.read('Ferries').words;
    expect(lexiconOf('xx')).to.equal(lexicon);
    for (let language = 0; language < 11_000; language++) lexiconOf(`xx-${language}`);
    expect(lexiconOf('xx')).not.to.equal(lexicon);
    expect(lexicon.terms.join([word])).to.equal(' ferries');
  });

  it("has Snowball's stems for English too", () => {
    const [dice, english] = [new Dice(1), newStemmer('english')];
    const bits = [
      ...'aeybtlsé',
      'sky',
      'gener',
      'ing',
      'ed',
      'ies',
      'ly',
      'ation',
      'ful',
      'ness',
      'ize',
      'ement',
      'll',
    ];
    const words = Array.from({ length: 5000 }, () => textOf(dice, bits, dice.between(1, 5)));
    const expected = words.map((word) => english.stem(word).replaceAll('é', 'e'));
    expect(words.map((word) => stemOf(word, 'en'))).to.deep.equal(expected);
  });
});
