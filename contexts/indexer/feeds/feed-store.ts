import type { FeedCursor } from '../repository/history.ts';
import { firstRow, numberFrom, query, type SqlRunner, type SqlWork } from '../repository/sql/statements.ts';

export interface TokenRecord {
  name: string;
  createdAt: string;
}

export interface WebhookTarget {
  kind: 'webhook';
  url: string;
  /** Only what concerns this site is sent. */
  site?: string;
  /** `whsec_…` or `whsk_…` */
  secret: string;
}

export interface IndexNowTarget {
  kind: 'indexnow';
  url: string;
  site: string;
  key: string;
  keyLocation: string;
}

export type SubscriberTarget = WebhookTarget | IndexNowTarget;

/** How sending to a subscriber is going. Times are milliseconds since 1970. */
export interface Progress {
  /** Failed attempts at the message that is first in line. */
  failures: number;
  /** Nothing is sent before this. */
  notBefore: number;
  /** Nothing is sent until the operator resumes it. */
  isPaused: boolean;
  deliveredAt?: number;
  error?: string;
}

export interface Subscriber {
  id: string;
  target: SubscriberTarget;
  /** The feed is the queue: entries after this have not been made into messages yet. */
  cursor: FeedCursor;
  progress: Progress;
}

/** Stored before it is first sent, so that every attempt has the same id and bytes. */
export interface FeedMessage {
  id: string;
  body: string;
}

/** What `enqueue` does in one transaction. */
export interface DeliveryStep {
  /** Not queued again if it waits already, so that a call whose outcome is unknown can be repeated. */
  message?: FeedMessage;
  /** Unless the cursor is at `from`, the step does nothing: another sender has taken it. */
  move?: { from: FeedCursor; to: FeedCursor };
}

/** All but the id are JSON. */
type SubscriberRow = Record<keyof Subscriber, string>;

/** Who may read the change feed, whom it is sent to, and what waits to be sent, in any SQL database. */
export abstract class FeedStore {
  readonly #runner: SqlRunner;
  readonly #subscriberOrder: string;

  /** `subscriberOrder` is the column that numbers subscribers as they are added. */
  constructor(runner: SqlRunner, subscriberOrder: string) {
    this.#runner = runner;
    this.#subscriberOrder = subscriberOrder;
  }

  abstract close(): Promise<void>;

  /** False if the name is taken. */
  addToken({ name, createdAt }: TokenRecord, hash: string): Promise<boolean> {
    return this.#write('INSERT INTO tokens VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', name, hash, createdAt);
  }

  async hasToken(hash: string): Promise<boolean> {
    return (await this.#read('SELECT 1 FROM tokens WHERE hash = $1', hash)).length > 0;
  }

  tokens(): Promise<TokenRecord[]> {
    return this.#read('SELECT name, created_at AS "createdAt" FROM tokens ORDER BY name');
  }

  removeToken(name: string): Promise<boolean> {
    return this.#write('DELETE FROM tokens WHERE name = $1', name);
  }

  async addSubscriber({ id, target, cursor, progress }: Subscriber): Promise<void> {
    const values = [id, JSON.stringify(target), cursorText(cursor), JSON.stringify(progress)];
    await this.#write('INSERT INTO subscribers VALUES ($1, $2, $3, $4)', ...values);
  }

  async subscriber(id: string): Promise<Subscriber | undefined> {
    return (await this.#read<SubscriberRow>('SELECT * FROM subscribers WHERE id = $1', id)).map(fromRow)[0];
  }

  /** Oldest first. */
  async subscribers(): Promise<Subscriber[]> {
    return (await this.#read<SubscriberRow>(`SELECT * FROM subscribers ORDER BY ${this.#subscriberOrder}`)).map(
      fromRow,
    );
  }

  /** Its messages go with it. */
  async removeSubscriber(id: string): Promise<void> {
    await this.#write('DELETE FROM subscribers WHERE id = $1', id);
  }

  enqueue(id: string, { message, move }: DeliveryStep): Promise<void> {
    return this.#runner.transaction(function* (): SqlWork {
      // Even without a move this locks the subscriber, so that its messages commit in the order of their places,
      // and it cannot vanish meanwhile.
      const subscriber = yield* firstRow(
        'UPDATE subscribers SET cursor = coalesce($3, cursor) WHERE id = $1 AND cursor = coalesce($2, cursor) RETURNING 1',
        id,
        ...(move ? [cursorText(move.from), cursorText(move.to)] : [null, null]),
      );
      const sql =
        'INSERT INTO messages (subscriber, id, body) VALUES ($1, $2, $3) ON CONFLICT (subscriber, id) DO NOTHING';
      if (subscriber && message) yield* query(sql, id, message.id, message.body);
    });
  }

  firstMessage(id: string): Promise<FeedMessage | undefined> {
    return this.#runner.read(
      firstRow('SELECT id, body FROM messages WHERE subscriber = $1 ORDER BY place LIMIT 1', id),
    );
  }

  countMessages(id: string): Promise<number> {
    return this.#runner.read(numberFrom('SELECT count(*) AS value FROM messages WHERE subscriber = $1', id));
  }

  /** Their ids, in no order. */
  async subscribersWithMessages(): Promise<string[]> {
    const sql = 'SELECT id FROM subscribers WHERE EXISTS (SELECT 1 FROM messages WHERE subscriber = subscribers.id)';
    return (await this.#read<{ id: string }>(sql)).map(({ id }) => id);
  }

  /** Stores the progress and drops the delivered message in one transaction. */
  noteProgress(id: string, progress: Progress, delivered?: FeedMessage): Promise<void> {
    return this.#runner.transaction(function* (): SqlWork {
      yield* query('UPDATE subscribers SET progress = $2 WHERE id = $1', id, JSON.stringify(progress));
      if (delivered) yield* query('DELETE FROM messages WHERE subscriber = $1 AND id = $2', id, delivered.id);
    });
  }

  #read<Row>(sql: string, ...values: string[]): Promise<Row[]> {
    return this.#runner.read(query(sql, ...values));
  }

  /** Whether it changed anything. */
  async #write(sql: string, ...values: string[]): Promise<boolean> {
    return (await this.#runner.write(query(`${sql} RETURNING 1`, ...values))).length > 0;
  }
}

/** The same place always has the same text, so that SQL can compare cursors. */
function cursorText({ feed, seq }: FeedCursor): string {
  return JSON.stringify({ feed, seq });
}

function fromRow({ id, target, cursor, progress }: SubscriberRow): Subscriber {
  return { id, target: JSON.parse(target), cursor: JSON.parse(cursor), progress: JSON.parse(progress) };
}
