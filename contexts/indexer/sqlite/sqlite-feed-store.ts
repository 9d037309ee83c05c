import { Database, type SqlValue } from '../../common/sqlite/database.ts';
import type { FeedStore, Message, Progress, Step, Subscriber, TokenRecord } from '../feeds/feed-store.ts';
import { cursorText, fromRow, type SubscriberRow, toValues } from '../feeds/subscriber-row.ts';

export const MIGRATIONS = [
  `
  CREATE TABLE tokens (name TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, created_at TEXT NOT NULL) STRICT;

  -- All but the id are JSON.
  CREATE TABLE subscribers (id TEXT PRIMARY KEY, target TEXT NOT NULL, cursor TEXT NOT NULL, progress TEXT NOT NULL) STRICT;

  CREATE TABLE messages (
    place INTEGER PRIMARY KEY,
    subscriber TEXT NOT NULL REFERENCES subscribers ON DELETE CASCADE,
    id TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (subscriber, id)
  ) STRICT;
  CREATE INDEX messages_by_subscriber ON messages (subscriber);
  `,
];

export class SqliteFeedStore implements FeedStore {
  readonly #database: Database;

  constructor(file: string) {
    this.#database = new Database(file, { migrations: MIGRATIONS });
  }

  addToken({ name, createdAt }: TokenRecord, hash: string): Promise<boolean> {
    return this.#write('INSERT OR IGNORE INTO tokens VALUES (?, ?, ?)', name, hash, createdAt);
  }

  async hasToken(hash: string): Promise<boolean> {
    return this.#database.get('SELECT 1 FROM tokens WHERE hash = ?', hash) !== undefined;
  }

  async tokens(): Promise<TokenRecord[]> {
    return this.#database.all('SELECT name, created_at AS createdAt FROM tokens ORDER BY name');
  }

  removeToken(name: string): Promise<boolean> {
    return this.#write('DELETE FROM tokens WHERE name = ?', name);
  }

  async addSubscriber(subscriber: Subscriber): Promise<void> {
    await this.#write('INSERT INTO subscribers VALUES (?, ?, ?, ?)', ...toValues(subscriber));
  }

  async subscriber(id: string): Promise<Subscriber | undefined> {
    const row = this.#database.get<SubscriberRow>('SELECT * FROM subscribers WHERE id = ?', id);
    return row && fromRow(row);
  }

  async subscribers(): Promise<Subscriber[]> {
    return this.#database.all<SubscriberRow>('SELECT * FROM subscribers ORDER BY rowid').map(fromRow);
  }

  async removeSubscriber(id: string): Promise<void> {
    await this.#write('DELETE FROM subscribers WHERE id = ?', id);
  }

  enqueue(id: string, { message, move }: Step): Promise<void> {
    return this.#database.commit(() => {
      const update = 'UPDATE subscribers SET cursor = ? WHERE id = ? AND cursor = ?';
      if (move && this.#database.run(update, cursorText(move.to), id, cursorText(move.from)) === 0) return;
      const sql = 'INSERT OR IGNORE INTO messages (subscriber, id, body) SELECT id, ?, ? FROM subscribers WHERE id = ?';
      if (message) this.#database.run(sql, message.id, message.body, id);
    });
  }

  async firstMessage(id: string): Promise<Message | undefined> {
    return this.#database.get('SELECT id, body FROM messages WHERE subscriber = ? ORDER BY place LIMIT 1', id);
  }

  async countMessages(id: string): Promise<number> {
    const sql = 'SELECT count(*) AS count FROM messages WHERE subscriber = ?';
    return (this.#database.get(sql, id) as { count: number }).count;
  }

  async subscribersWithMessages(): Promise<string[]> {
    const sql = 'SELECT id FROM subscribers WHERE EXISTS (SELECT 1 FROM messages WHERE subscriber = subscribers.id)';
    return this.#database.all<{ id: string }>(sql).map(({ id }) => id);
  }

  noteProgress(id: string, progress: Progress, delivered?: Message): Promise<void> {
    return this.#database.commit(() => {
      this.#database.run('UPDATE subscribers SET progress = ? WHERE id = ?', JSON.stringify(progress), id);
      if (delivered) this.#database.run('DELETE FROM messages WHERE subscriber = ? AND id = ?', id, delivered.id);
    });
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  /** Whether it changed anything. */
  #write(sql: string, ...parameters: SqlValue[]): Promise<boolean> {
    return this.#database.commit(() => this.#database.run(sql, ...parameters) > 0);
  }
}
