import type { FeedEntry } from '../../repository/history.ts';
import type { Message } from '../feed-store.ts';

/** One protocol's way of telling one subscriber of changes. */
export interface Channel {
  /** The most feed entries in one message. */
  batchSize: number;
  /** The pause after a delivery, in which changes gather, unless a full batch is waiting. */
  restMs: number;
  /** The statuses that no retry will mend, and what they mean. */
  refusals: Record<number, string>;
  bodyOf(entries: FeedEntry[]): string;
  headersOf(message: Message, now: number): Record<string, string>;
}
