import type { FeedStore, Message, Progress, Step, Subscriber, TokenRecord } from '../../feeds/feed-store.ts';
import { cursorText, fromRow, type SubscriberRow, toValues } from '../../feeds/subscriber-row.ts';
import type { Database } from './database.ts';
import { ensureTables } from './formats.ts';

const SCHEMA = `
  CREATE TABLE tokens (name text COLLATE "C" PRIMARY KEY, hash text NOT NULL UNIQUE, created_at text NOT NULL);

  -- The JSON is kept as text, since jsonb refuses some strings.
  CREATE TABLE subscribers (
    id text COLLATE "C" PRIMARY KEY,
    target text NOT NULL,
    cursor text NOT NULL,
    progress text NOT NULL,
    place bigserial
  );

  CREATE TABLE messages (
    place bigserial PRIMARY KEY,
    subscriber text COLLATE "C" NOT NULL REFERENCES subscribers ON DELETE CASCADE,
    id text NOT NULL,
    body text NOT NULL,
    UNIQUE (subscriber, id)
  );
  CREATE INDEX messages_by_subscriber ON messages (subscriber, place);
`;

/** The feed store that a cluster's members share. */
export class PostgresFeedStore implements FeedStore {
  readonly #database: Database;

  static async open(database: Database): Promise<PostgresFeedStore> {
    await ensureTables(database, 'feeds', [SCHEMA]);
    return new PostgresFeedStore(database);
  }

  private constructor(database: Database) {
    this.#database = database;
  }

  addToken({ name, createdAt }: TokenRecord, hash: string): Promise<boolean> {
    return this.#hasRows(
      'INSERT INTO tokens VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING 1',
      name,
      hash,
      createdAt,
    );
  }

  hasToken(hash: string): Promise<boolean> {
    return this.#hasRows('SELECT FROM tokens WHERE hash = $1', hash);
  }

  tokens(): Promise<TokenRecord[]> {
    return this.#database.query('SELECT name, created_at AS "createdAt" FROM tokens ORDER BY name');
  }

  removeToken(name: string): Promise<boolean> {
    return this.#hasRows('DELETE FROM tokens WHERE name = $1 RETURNING 1', name);
  }

  async addSubscriber(subscriber: Subscriber): Promise<void> {
    await this.#database.query('INSERT INTO subscribers VALUES ($1, $2, $3, $4)', toValues(subscriber));
  }

  async subscriber(id: string): Promise<Subscriber | undefined> {
    const [row] = await this.#database.query<SubscriberRow>('SELECT * FROM subscribers WHERE id = $1', [id]);
    return row && fromRow(row);
  }

  async subscribers(): Promise<Subscriber[]> {
    return (await this.#database.query<SubscriberRow>('SELECT * FROM subscribers ORDER BY place')).map(fromRow);
  }

  async removeSubscriber(id: string): Promise<void> {
    await this.#database.query('DELETE FROM subscribers WHERE id = $1', [id]);
  }

  enqueue(id: string, { message, move }: Step): Promise<void> {
    return this.#database.transaction(async (tx) => {
      // With the lock, one subscriber's messages commit in the order of their places, and it cannot vanish meanwhile.
      const [row] = await tx.query<{ cursor: string }>('SELECT cursor FROM subscribers WHERE id = $1 FOR UPDATE', [id]);
      if (!row || (move && row.cursor !== cursorText(move.from))) return;
      if (move) await tx.query('UPDATE subscribers SET cursor = $2 WHERE id = $1', [id, cursorText(move.to)]);
      const sql =
        'INSERT INTO messages (subscriber, id, body) VALUES ($1, $2, $3) ON CONFLICT (subscriber, id) DO NOTHING';
      if (message) await tx.query(sql, [id, message.id, message.body]);
    });
  }

  async firstMessage(id: string): Promise<Message | undefined> {
    const sql = 'SELECT id, body FROM messages WHERE subscriber = $1 ORDER BY place LIMIT 1';
    return (await this.#database.query<Message>(sql, [id]))[0];
  }

  async countMessages(id: string): Promise<number> {
    const sql = 'SELECT count(*) FROM messages WHERE subscriber = $1';
    return (await this.#database.query<{ count: number }>(sql, [id]))[0]?.count ?? 0;
  }

  async subscribersWithMessages(): Promise<string[]> {
    const sql = 'SELECT id FROM subscribers WHERE EXISTS (SELECT FROM messages WHERE subscriber = subscribers.id)';
    return (await this.#database.query<{ id: string }>(sql)).map(({ id }) => id);
  }

  noteProgress(id: string, progress: Progress, delivered?: Message): Promise<void> {
    return this.#database.transaction(async (tx) => {
      await tx.query('UPDATE subscribers SET progress = $2 WHERE id = $1', [id, JSON.stringify(progress)]);
      if (delivered) await tx.query('DELETE FROM messages WHERE subscriber = $1 AND id = $2', [id, delivered.id]);
    });
  }

  /** The database stays open, for it is shared. */
  async close(): Promise<void> {}

  async #hasRows(sql: string, ...values: string[]): Promise<boolean> {
    return (await this.#database.query(sql, values)).length > 0;
  }
}
