import type { FeedCursor } from '../repository/history.ts';
import type { Subscriber } from './feed-store.ts';

/** A subscriber as both stores keep it. All but the id are JSON. */
export type SubscriberRow = Record<keyof Subscriber, string>;

/** The same place always has the same text, so that SQL can compare cursors. */
export function cursorText({ feed, seq }: FeedCursor): string {
  return JSON.stringify({ feed, seq });
}

export function toValues({ id, target, cursor, progress }: Subscriber): string[] {
  return [id, JSON.stringify(target), cursorText(cursor), JSON.stringify(progress)];
}

export function fromRow({ id, target, cursor, progress }: SubscriberRow): Subscriber {
  return { id, target: JSON.parse(target), cursor: JSON.parse(cursor), progress: JSON.parse(progress) };
}
