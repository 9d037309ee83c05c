import type { SearchResults } from '../../indexer/search/search-index.ts';
import { printSearchResults } from '../terminal/search-results.ts';
import { bold, oneLine } from '../terminal/terminal.ts';

interface Narrator {
  heading(text: string): void;
  say(text: string): void;
  show(found: SearchResults): void;
}

const INDENT = '   ';

export const ALOUD: Narrator = {
  heading: (text) => process.stdout.write(`\n${bold(oneLine(text))}\n`),
  say: (text) => process.stdout.write(`${INDENT}${oneLine(text)}\n`),
  show: (found) => printSearchResults(found, INDENT),
};

/** Leaves standard output to the one value of `--json`. */
export const SILENT: Narrator = { heading() {}, say() {}, show() {} };
