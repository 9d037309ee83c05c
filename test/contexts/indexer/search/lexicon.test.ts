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

  it('is forgotten sooner for words with many forms', () => {
    const lexicon = lexiconOf('yy');
    for (let number = 0; number < 10_000 && lexiconOf('yy') === lexicon; number++)
      lexicon.read(Array.from('abcdefg', (letter) => letter + number).join('-'));
    expect(lexiconOf('yy')).not.to.equal(lexicon);
  });

  it('gives the words of an endless vocabulary their terms, and no forms', () => {
    const lexicon = new Lexicon('en', 100);
    const text = Array.from({ length: 1000 }, (_, number) => `oar${number}-boat${number}`).join(' ');
    expect(listed(lexicon.termsIn(text))).to.deep.equal(termsOf(text));
    expect(listed(lexicon.formsOf(lexicon.wordsIn(text), 'stems')).length).to.be.within(10, 100);
  });

  it('reads only the beginning of an endless run, and what follows it', () => {
    expect(new Lexicon('en').termsIn(`oar${'-'.repeat(1_000_000)}mast boat`)).to.equal(' oar boat');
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
