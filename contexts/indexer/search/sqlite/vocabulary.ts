import type { Connection, Database } from '../../../common/sqlite/database.ts';
import { editsAllowedIn } from '../finding/typos.ts';
import type { IndexedPage } from '../indexing/indexed-page.ts';
import { PieceTable } from '../indexing/pieces.ts';

// The words of all pages, for mending typos. FTS5 can list its tokens only by reading all the pages that have them.

/** No word begins with it, so the stemmers in use are counted as words are. */
const STEMMER = '#';
const LONGEST_END = 6;

/** Each after a space. */
export function vocabularyOf({ words, stemmers }: IndexedPage): string {
  return words + stemmers.map((stemmer) => ` ${STEMMER}${stemmer}`).join('');
}

/** What some pages add and take away. An edit leaves most of a page's words, and those cost no write. */
export class VocabularyChange {
  readonly #words: string[] = [];
  readonly #pages: number[] = [];
  readonly #numbers = new PieceTable((word) => {
    this.#pages.push(0);
    return this.#words.push(word) - 1;
  });

  count(vocabulary: string, pages: 1 | -1): void {
    for (const word of this.#numbers.read(vocabulary).words) (this.#pages[word] as number) += pages;
  }

  /** Call it inside `commit`. */
  save(database: Database): void {
    const changes = this.#words
      .map((word, index) => [word, this.#pages[index] as number] as const)
      .filter(([, pages]) => pages !== 0);
    database.run(
      `INSERT INTO vocabulary SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?) ORDER BY 1
       ON CONFLICT DO UPDATE SET pages = pages + excluded.pages`,
      JSON.stringify(changes.map(([word, pages]) => [word, pages, endingOf(word, LONGEST_END)])),
    );
    database.run(
      'DELETE FROM vocabulary WHERE word IN (SELECT value FROM json_each(?)) AND pages <= 0',
      JSON.stringify(changes.flatMap(([word, pages]) => (pages < 0 ? word : []))),
    );
  }
}

/** One typo leaves a word's beginning or its end as it was, and two mostly do. */
export function wordsNear(connection: Connection, word: string): string[] {
  const letters = [...word];
  const kept = Math.min(LONGEST_END, (letters.length - 1) >> 1, Math.floor(letters.length / 3) + 1);
  const beginning = (column: string): string =>
    `SELECT word FROM vocabulary WHERE ${column} BETWEEN :${column} AND :${column} || char(0x10FFFF)
     AND abs(length(word) - :length) <= :edits`;
  const rows = connection.prepare(`${beginning('word')} UNION ${beginning('ending')}`).all({
    word: letters.slice(0, kept).join(''),
    ending: endingOf(word, Math.max(kept, 2)),
    length: letters.length,
    edits: editsAllowedIn(word),
  });
  return (rows as { word: string }[]).map((row) => row.word);
}

export function stemmersIn(connection: Connection): string[] {
  const rows = connection.prepare('SELECT word FROM vocabulary WHERE word BETWEEN ? AND ?').all(STEMMER, `${STEMMER}~`);
  return (rows as { word: string }[]).map(({ word }) => word.slice(STEMMER.length));
}

/** Backwards, so that words with one ending stand together. */
function endingOf(word: string, letters: number): string {
  return [...word].reverse().slice(0, letters).join('');
}
