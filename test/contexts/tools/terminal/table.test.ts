import { expect } from 'chai';
import { printTable } from '../../../../contexts/tools/terminal/terminal.ts';

function printed(rows: string[][]): string[] {
  const { write } = process.stdout;
  const lines: string[] = [];
  process.stdout.write = (line: string) => lines.push(line.trimEnd()) > 0;
  try {
    printTable(rows);
  } finally {
    process.stdout.write = write;
  }
  return lines;
}

describe('printTable', () => {
  it('lines up columns by the room that their characters take', () => {
    const rows = ['日本語', 'café…', 'cafe\u0301', '👍', 'title'].map((title) => [title, '|']);
    expect(printed(rows)).to.eql(['日本語  |', 'café…   |', 'cafe\u0301    |', '👍      |', 'title   |']);
  });
});
