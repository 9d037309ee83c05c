import { randomBytes } from 'node:crypto';
import { messageOf } from '../../../../lib/error-record.ts';
import { UNTIL_WOKEN } from '../../../common/time/routine.ts';
import { StoreUnavailableError } from '../../repository/unavailable.ts';
import type { FeedMessage, Subscriber } from '../feed-store.ts';
import { isInFeed } from '../reading.ts';
import { alertChannel } from './alerts/alert-channel.ts';
import type { DeliveryChannel, DeliveryParts, Messages, Outcome } from './channel.ts';
import { indexNowChannel } from './index-now.ts';
import { afterFailure, type Failure, waitBefore } from './retries.ts';
import { webhookChannel } from './webhook.ts';

const STORE_RETRY_MS = 10_000;

export function newMessage(body: string): FeedMessage {
  return { id: `msg_${randomBytes(16).toString('hex')}`, body };
}

/** Sends one subscriber its messages, one at a time and in order. All that it knows is in the store. */
export class SubscriberDelivery {
  readonly #id: string;
  readonly #parts: DeliveryParts;

  constructor(id: string, parts: DeliveryParts) {
    this.#id = id;
    this.#parts = parts;
  }

  /** Returns how long to wait before the next. */
  step(stopping: AbortSignal): Promise<number> {
    return this.#step(stopping).catch((error) => {
      // The sender reports an outage once for all deliveries.
      if (!stopping.aborted && !(error instanceof StoreUnavailableError)) {
        this.#parts.log(`Messages for ${this.#id} wait, because their queue cannot be used: ${messageOf(error)}`);
      }
      return STORE_RETRY_MS;
    });
  }

  async #step(stopping: AbortSignal): Promise<number> {
    const { store, clock } = this.#parts;
    const subscriber = await store.subscriber(this.#id);
    if (!subscriber || subscriber.progress.isPaused) return UNTIL_WOKEN;
    const waitMs = waitBefore(subscriber.progress, clock.now());
    if (waitMs > 0) return waitMs;

    const channel = channelOf(subscriber, this.#parts);
    const [first, ...others] = await store.firstMessages(this.#id, channel.messagesAtOnce);
    if (!first) return this.#takeFromFeed(subscriber, channel, stopping);
    const messages: Messages = [first, ...others];
    const outcome = await channel.send(messages, stopping);
    if (!outcome.failure) await this.#noteDelivery(subscriber, channel, messages, outcome);
    else if (!stopping.aborted) await this.#noteFailure(subscriber, channel, outcome.failure);
    return 0;
  }

  /** Returns how long to wait. */
  async #takeFromFeed(subscriber: Subscriber, channel: DeliveryChannel, stopping: AbortSignal): Promise<number> {
    const { source, store, log } = this.#parts;
    const { id, cursor } = subscriber;
    if (!(await isInFeed(source, cursor))) {
      const [seq, outcome] = channel.isForPeople
        ? [undefined, 'goes on from now']
        : [0, 'is sent its feed from the start'];
      log(`The index was made anew or restored from a backup, so ${id} ${outcome}.`);
      await store.enqueue(id, { move: { from: cursor, to: await source.history.cursorAt(seq) } });
      return 0;
    }
    const taken = await channel.take(subscriber, stopping);
    if ('waitMs' in taken) return taken.waitMs;
    const message = taken.body === undefined ? undefined : newMessage(taken.body);
    await store.enqueue(id, { message, move: { from: cursor, to: await source.history.cursorAt(taken.next) } });
    return 0;
  }

  async #noteDelivery(
    { id, cursor, progress }: Subscriber,
    channel: DeliveryChannel,
    messages: FeedMessage[],
    { wasEmpty, memory, recallAt }: Outcome,
  ): Promise<void> {
    const { source, store, clock, log } = this.#parts;
    const now = clock.now();
    const hasBacklog = (await source.feedHead()).seq - cursor.seq >= channel.batchSize;
    const notBefore = hasBacklog || wasEmpty ? 0 : now + channel.restMs;
    const deliveredAt = wasEmpty ? progress.deliveredAt : now;
    await store.noteProgress(
      id,
      { failures: 0, notBefore, isPaused: false, deliveredAt, recallAt },
      { messages, memory },
    );
    if (progress.error && !wasEmpty) log(`Messages for ${id} get through again.`, 'info');
  }

  async #noteFailure({ id, target, progress }: Subscriber, channel: DeliveryChannel, failure: Failure): Promise<void> {
    const { store, clock, log } = this.#parts;
    const next = afterFailure(progress, failure, clock.now(), Math.random(), channel.isForPeople);
    await store.noteProgress(id, next);
    const trouble = `Messages for ${id} wait, because ${failure.error}.`;
    if (next.isPaused) log(`${trouble} To go on, run: aglets ${target.kind} resume ${id}`);
    else if (next.failures === 1) log(`${trouble} They will be tried again.`);
  }
}

function channelOf({ id, target }: Subscriber, parts: DeliveryParts): DeliveryChannel {
  if (target.kind === 'alert') return alertChannel(id, target, parts);
  return target.kind === 'webhook' ? webhookChannel(id, target, parts) : indexNowChannel(target, parts);
}
