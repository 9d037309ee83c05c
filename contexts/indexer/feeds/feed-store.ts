import type { FeedCursor } from '../repository/history.ts';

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

/** Who may read the change feed, whom it is sent to, and what waits to be sent. */
export interface FeedStore {
  /** False if the name is taken. */
  addToken(token: TokenRecord, hash: string): Promise<boolean>;
  hasToken(hash: string): Promise<boolean>;
  tokens(): Promise<TokenRecord[]>;
  removeToken(name: string): Promise<boolean>;

  addSubscriber(subscriber: Subscriber): Promise<void>;
  subscriber(id: string): Promise<Subscriber | undefined>;
  /** Oldest first. */
  subscribers(): Promise<Subscriber[]>;
  /** Its messages go with it. */
  removeSubscriber(id: string): Promise<void>;

  enqueue(id: string, step: DeliveryStep): Promise<void>;
  firstMessage(id: string): Promise<FeedMessage | undefined>;
  countMessages(id: string): Promise<number>;
  /** Their ids, in no order. */
  subscribersWithMessages(): Promise<string[]>;
  /** Stores the progress and drops the delivered message in one transaction. */
  noteProgress(id: string, progress: Progress, delivered?: FeedMessage): Promise<void>;

  close(): Promise<void>;
}
