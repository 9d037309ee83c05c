import { Database } from '../../../common/sqlite/database.ts';
import type { FeedPosition, PageUpdate } from '../../repository/repository.ts';
import { type IndexedPage, indexedPage } from '../indexing/indexed-page.ts';
import { TOKEN_SIGNS } from '../text/tokens.ts';
import { packOriginal, unpackOriginal } from './original.ts';
import { VocabularyChange, vocabularyOf } from './vocabulary.ts';

export const MIGRATIONS = [
  `
  CREATE TABLE documents (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE) STRICT;

  -- The text as written, for snippets. Apart from documents, so that filtering by site reads only small rows.
  CREATE TABLE originals (
    id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;

  CREATE VIRTUAL TABLE terms USING fts5 (
    title, description, text, tokenize = 'ascii', content = '', contentless_delete = 1
  );

  CREATE TABLE position (feed TEXT NOT NULL, seq INTEGER NOT NULL) STRICT;
  `,
  // Without a position, it is filled anew from the repository.
  `
  DELETE FROM position;
  DROP TABLE terms;
  DROP TABLE originals;
  DROP TABLE documents;

  -- Apart from the rest, so that filtering and sorting read only small rows.
  CREATE TABLE documents (id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, hash TEXT NOT NULL, time INTEGER) STRICT;

  CREATE TABLE outlines (
    id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    language TEXT,
    outline TEXT NOT NULL
  ) STRICT;

  CREATE TABLE originals (
    id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    title TEXT NOT NULL,
    original BLOB NOT NULL -- See original.ts
  ) STRICT;

  CREATE VIRTUAL TABLE terms USING fts5 (
    tokens, tokenize = "ascii tokenchars '${TOKEN_SIGNS}'", content = '', contentless_delete = 1
  );
  -- Room for a whole update, which then makes one segment to merge and not several.
  INSERT INTO terms (terms, rank) VALUES ('hashsize', 16000000);

  CREATE TABLE vocabulary (word TEXT PRIMARY KEY, pages INTEGER NOT NULL, ending TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE INDEX vocabulary_by_ending ON vocabulary (ending);

  CREATE TABLE field_keys (
    key TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (key, document)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX field_keys_by_document ON field_keys (document);
  `,
];

/** Most rows have a few kilobytes, and would leave much of a small page empty. The cache holds one update's pages. */
const TUNING = 'PRAGMA page_size = 16384; PRAGMA cache_size = -8000';

/** The writing end of a search index's file, which it creates if need be. It blocks, so it belongs on a worker. */
export class IndexWriter {
  readonly #database: Database;
  /** How far it has come since a reset. The file has no position meanwhile, so a part is never taken for the whole. */
  #filling: FeedPosition | undefined;

  constructor(file: string) {
    this.#database = new Database(file, { migrations: MIGRATIONS, tuning: TUNING });
  }

  position(): FeedPosition | undefined {
    return this.#database.get<FeedPosition>('SELECT feed, seq FROM position');
  }

  reset(feed: string): Promise<void> {
    return this.#database.commit(() => {
      this.#database.run("INSERT INTO terms (terms) VALUES ('delete-all')");
      this.#database.run('DELETE FROM documents');
      this.#database.run('DELETE FROM vocabulary');
      this.#database.run('DELETE FROM position');
      this.#filling = { feed, seq: 0 };
    });
  }

  update(updates: PageUpdate[]): Promise<void> {
    return this.#database.commit(() => {
      const vocabulary = new VocabularyChange();
      // FTS5 writes out a segment whenever row ids go backwards, so all removals come before all additions.
      const ids = updates.flatMap(({ url }) => this.#removeOriginal(url, vocabulary) ?? []);
      for (const id of ids.sort((a, b) => a - b)) this.#database.run('DELETE FROM terms WHERE rowid = ?', id);
      const added = updates.flatMap(({ url, content, links }) => {
        const page = content && indexedPage(url, content, links);
        return page ? { id: this.#addOriginal(url, page, vocabulary), tokens: page.tokens } : [];
      });
      for (const { id, tokens } of added)
        this.#database.run('INSERT INTO terms (rowid, tokens) VALUES (?, ?)', id, tokens);
      vocabulary.save(this.#database);

      const last = updates.at(-1);
      if (last) this.#database.run('UPDATE position SET seq = ?', last.seq);
      if (last && this.#filling) this.#filling.seq = last.seq;
    });
  }

  /** Returns whether the index is whole. */
  async finish(): Promise<boolean> {
    const reached = this.#filling;
    this.#filling = undefined;
    if (reached)
      await this.#database.commit(() =>
        this.#database.run('INSERT INTO position VALUES (?, ?)', reached.feed, reached.seq),
      );
    return this.position() !== undefined;
  }

  close(): void {
    this.#database.close();
  }

  #removeOriginal(url: string, vocabulary: VocabularyChange): number | undefined {
    const sql = 'SELECT id, original FROM documents JOIN originals USING (id) WHERE url = ?';
    const page = this.#database.get<{ id: number; original: Uint8Array }>(sql, url);
    if (!page) return undefined;
    vocabulary.count(unpackOriginal(page.original).words, -1);
    this.#database.run('DELETE FROM documents WHERE id = ?', page.id);
    return page.id;
  }

  #addOriginal(url: string, page: IndexedPage, vocabulary: VocabularyChange): number {
    const { hash, time = null, language = null, outline, shown, keys } = page;
    this.#database.run('INSERT INTO documents (url, hash, time) VALUES (?, ?, ?)', url, hash, time);
    const id = this.#database.count('SELECT last_insert_rowid()');
    const words = vocabularyOf(page);
    vocabulary.count(words, 1);
    this.#database.run('INSERT INTO outlines VALUES (?, ?, ?)', id, language, outline);
    this.#database.run('INSERT INTO originals VALUES (?, ?, ?)', id, shown.title, packOriginal({ shown, words }));
    for (const key of keys) this.#database.run('INSERT INTO field_keys VALUES (?, ?)', key, id);
    return id;
  }
}
