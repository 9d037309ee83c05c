import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { CsvError, parse } from 'csv-parse/sync';

export interface TableRow {
  /** Where it begins in the file, counted from 1. */
  line: number;
  cells: string[];
}

export interface LineProblem {
  line: number;
  problem: string;
}

/** The less likely to stand inside a value, the earlier. */
const SEPARATORS = ['\t', ';', '|', ','];
/** A separator that is in no file's text, for a list of one column. */
const NO_SEPARATOR = '\0';
/** A first cell such as `#1`, `#N/A` or `#REF!` is data, and does not begin a comment. */
const HASHED_CELL = /^#(?:\d+|N\/A|NV|[A-Z][A-Z/0]*[!?])(?=[\t;|,])/;
const SAMPLE_LINES = 1000;
const PROBLEMS_SHOWN = 10;
/** Of a zip archive, such as .xlsx or .ods; of an old .xls; and of gzip. */
const PACKED_FILE = /^(504b0304|d0cf11e0|1f8b)/;

/** A list or CSV file as editors and spreadsheets save it. Cells are trimmed; empty rows and `#` comments are left out. */
export function readSavedTable(bytes: Uint8Array): TableRow[] {
  const lines = decode(bytes)
    .split(/\r\n?|\n/)
    .map((line) => line.replace(HASHED_CELL, '"$&"'));
  const declared = /^"?sep=(.)"?[\s,;]*$/i.exec(lines[0] ?? '')?.[1];
  if (declared) lines[0] = '';
  const rows: TableRow[] = [];
  let lastLine = 0;
  try {
    parse(lines.join('\n'), {
      delimiter: declared ?? separatorOf(lines),
      record_delimiter: '\n',
      comment: '#',
      comment_no_infix: true,
      relax_column_count: true,
      relax_quotes: true,
      trim: true,
      on_record(record: string[], { lines: end }) {
        lastLine = end;
        const cells = record.map(tidy);
        const line = end - (record.join('').split('\n').length - 1);
        // A spreadsheet quotes a comment that holds its separator.
        const isComment = cells[0]?.startsWith('#') && !HASHED_CELL.test(`${cells[0]},`);
        if (cells.some(Boolean) && !isComment) rows.push({ line, cells });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const line = lines.findIndex((text, index) => index >= lastLine && /^(?!\s*#).*"/.test(text)) + 1;
    throw badLines([{ line, problem: 'Its quotation marks do not pair up.' }]);
  }
  return rows;
}

export function badLines(problems: LineProblem[]): Error {
  const shown = problems.slice(0, PROBLEMS_SHOWN).map(({ line, problem }) => `line ${line}: ${problem}`);
  if (problems.length > PROBLEMS_SHOWN) shown.push(`… and ${problems.length - PROBLEMS_SHOWN} more.`);
  const advice = `Mend or remove ${problems.length === 1 ? 'this line' : 'these lines'}, and try again:`;
  return new Error([`Nothing was changed. ${advice}`, ...shown].join('\n  '));
}

function decode(bytes: Uint8Array): string {
  // A byte order mark overrides the guess.
  const text = legacyHookDecode(bytes, guessEncoding(bytes));
  if (PACKED_FILE.test(Buffer.from(bytes.subarray(0, 4)).toString('hex')) || text.includes('\0'))
    throw new Error('This is not a text file. Unpack it, or save it from the spreadsheet as CSV.');
  // Files that were joined bring their marks along, and DOS ends a file with Ctrl-Z.
  return text.replaceAll('\ufeff', '').replaceAll('\x1a', '');
}

function guessEncoding(bytes: Uint8Array): string {
  const start = bytes.subarray(0, 100);
  if (start.filter((byte) => byte === 0).length * 4 > start.length)
    return start.indexOf(0) % 2 === 1 ? 'utf-16le' : 'utf-16be';
  return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}

/** The one that most lines have, if at least half do. */
function separatorOf(lines: string[]): string {
  const sample = lines
    .filter((line) => /^\s*[^\s#]/.test(line))
    .slice(0, SAMPLE_LINES)
    .map((line) => line.replace(/"[^"]*"/g, '').replace(/\s#.*/, ''));
  const counts = SEPARATORS.map((separator) => sample.filter((line) => line.includes(separator)).length);
  const most = Math.max(...counts);
  return most * 2 >= sample.length ? (SEPARATORS[counts.indexOf(most)] as string) : NO_SEPARATOR;
}

/** Text that was copied from a page or a mail brings invisible marks with it. */
function tidy(cell: string): string {
  return cell.replace(/[\u200b\u200e\u200f\u2060]/g, '').trim();
}
