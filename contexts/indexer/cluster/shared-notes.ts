import type { Notebook } from '../../runtime/store/tables/notes.ts';
import type { SharedTopic } from '../backend/backend.ts';
import type { Database } from './postgres/database.ts';
import { ensureTables } from './postgres/formats.ts';

/** Of these each data folder keeps a copy, which it brings along by itself after a migration. */
export type SafeguardTopic = 'pins' | 'kept-public';

const TABLES = `
  CREATE TABLE notes (
    topic text NOT NULL,
    key text NOT NULL,
    -- Null once it is deleted, so that the other members hear of that too.
    value text,
    stamp bigint NOT NULL UNIQUE,
    PRIMARY KEY (topic, key)
  );
  CREATE TABLE note_clock (stamp bigint NOT NULL);
  INSERT INTO note_clock VALUES (0);`;

// The clock's row stays locked until the commit, so stamps become visible in their order.
const WRITE = `
  WITH tick AS (UPDATE note_clock SET stamp = stamp + 1 RETURNING stamp)
  INSERT INTO notes SELECT $1, $2, $3, stamp FROM tick
  ON CONFLICT (topic, key) DO UPDATE SET value = excluded.value, stamp = excluded.stamp`;

interface NoteRow {
  topic: string;
  key: string;
  value: string | null;
  stamp: number;
}

/** Notes in the database, read from a copy in memory. That has this member's writes, and others' up to `refresh`. */
export class SharedNotes {
  readonly #database: Database;
  readonly #topics = new Map<string, Map<string, unknown>>();
  #stamp = 0;

  private constructor(database: Database) {
    this.#database = database;
  }

  static async open(database: Database): Promise<SharedNotes> {
    await ensureTables(database, 'notes', [TABLES]);
    const notes = new SharedNotes(database);
    await notes.refresh();
    return notes;
  }

  /** Rises with each change of any note that this copy takes in. */
  get stamp(): number {
    return this.#stamp;
  }

  notes<Value>(topic: SharedTopic | SafeguardTopic): Notebook<Value> {
    const values = this.#valuesOf(topic) as Map<string, Value>;
    return {
      get: (key) => values.get(key),
      all: () => [...values],
      under: (prefix) => [...values].filter(([key]) => key.startsWith(prefix)),
      set: (key, value) => this.#write(topic, key, JSON.stringify(value)),
      delete: (key) => this.#write(topic, key, null),
    };
  }

  async refresh(): Promise<void> {
    const rows = await this.#database.query<NoteRow>('SELECT * FROM notes WHERE stamp > $1 ORDER BY stamp', [
      this.#stamp,
    ]);
    for (const { topic, key, value, stamp } of rows) {
      // Another refresh may have overtaken this one.
      if (stamp <= this.#stamp) continue;
      this.#stamp = stamp;
      if (value === null) this.#valuesOf(topic).delete(key);
      else this.#valuesOf(topic).set(key, JSON.parse(value));
    }
  }

  async #write(topic: string, key: string, value: string | null): Promise<void> {
    await this.#database.query(WRITE, [topic, key, value]);
    await this.refresh();
  }

  #valuesOf(topic: string): Map<string, unknown> {
    const values = this.#topics.get(topic) ?? new Map<string, unknown>();
    this.#topics.set(topic, values);
    return values;
  }
}
