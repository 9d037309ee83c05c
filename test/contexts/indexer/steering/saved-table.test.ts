import { expect } from 'chai';
import { readSavedTable } from '../../../../contexts/indexer/steering/saved-table.ts';

const read = (file: string | Uint8Array) =>
  readSavedTable(typeof file === 'string' ? Buffer.from(file) : file).map(({ line, cells }) => [line, ...cells]);

describe('a saved table', () => {
  const text = 'name;place\r\n"Zoë; ""Z""" ; Köln\r\n';
  const utf16 = (marked: string) => Buffer.from(marked, 'utf16le');
  const files = {
    'UTF-8 with a mark': Buffer.from(`\ufeff${text}`),
    'UTF-16LE': utf16(`\ufeff${text}`),
    'UTF-16BE': utf16(`\ufeff${text}`).swap16(),
    'UTF-16 without a mark': utf16(text),
    'Windows-1252': Buffer.from(text, 'latin1'),
    'old Mac lines and tabs': text.replaceAll('\r\n', '\r').replace(/;(?! ")/g, '\t'),
  };
  for (const [name, file] of Object.entries(files)) {
    it(`is read from ${name}`, () => {
      expect(read(file)).to.deep.equal([
        [1, 'name', 'place'],
        [2, 'Zoë; "Z"', 'Köln'],
      ]);
    });
  }

  it('numbers its rows as an editor does, past comments, gaps and cells of several lines', () => {
    expect(read('sep=,\n# a "note\n\na,"b\nc"\n,\n  # more\n"# x, y",\nd#e,f')).to.deep.equal([
      [4, 'a', 'b\nc'],
      [9, 'd#e', 'f'],
    ]);
  });

  it('takes a rank or a failed formula in the first column for no comment', () => {
    expect(read('#1,a\n#N/A,b\n#note,c').join(' ')).to.equal('1,#1,a 2,#N/A,b');
  });

  it('keeps empty cells in their places, and a stray comma in its list', () => {
    expect(read('a\tb\n\tc\n')[1]).to.deep.equal([2, '', 'c']);
    expect(read('a\nb,c\nd\n')[1]).to.deep.equal([2, 'b,c']);
  });

  it('names the line where a quotation is left open, and refuses a workbook', () => {
    expect(() => read('a,b\n\nc,"d\ne,f\n')).to.throw('line 3: Its quotation marks');
    expect(() => read('PK\x03\x04abc')).to.throw('save it from the spreadsheet as CSV');
  });
});
