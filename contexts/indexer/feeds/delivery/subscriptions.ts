import { randomBytes } from 'node:crypto';
import { describeConditions } from '../changes/change-filter.ts';
import { describeDestination } from '../destination.ts';
import type { Subscriber, SubscriberTarget } from '../feed-store.ts';
import { describeSummary } from './alerts/gathering.ts';
import type { DeliveryParts } from './channel.ts';
import { checkKey } from './index-now.ts';

/** What the operator sees of a subscriber. It holds no secret. Times are ISO 8601. */
export interface SubscriberReport {
  id: string;
  /** As much of its destination as is no secret. */
  url: string;
  site?: string;
  /** What else it chooses by, in words. */
  conditions: string[];
  state: 'idle' | 'sending' | 'retrying' | 'paused';
  /** Messages that are made and not delivered. */
  queued: number;
  /** The feed's entries, of any site, that have not been looked at for it yet. */
  behind: number;
  failures: number;
  error?: string;
  deliveredAt?: string;
  nextAttemptAt?: string;
}

/** The operator's list of the alerts, webhooks and IndexNow engines that are told of changes. */
export class Subscriptions {
  readonly #parts: DeliveryParts;
  readonly #onChange: () => void;

  constructor(parts: DeliveryParts, onChange: () => void) {
    this.#parts = parts;
    this.#onChange = onChange;
  }

  /** It is sent the entries after `since`, or else those from now on, unless `trial` throws. Returns its id. */
  async add(target: SubscriberTarget, since?: number, trial?: () => Promise<void>): Promise<string> {
    const { source, store, http } = this.#parts;
    await this.#refuseTwin(target);
    const head = await source.feedHead();
    const seq = since ?? head.seq;
    if (seq > head.seq) throw new Error(`The feed ends at ${head.seq}. Give --since a number up to that.`);
    if (target.kind === 'indexnow') await checkKey(target, http);
    await trial?.();

    const id = `${target.kind}-${randomBytes(4).toString('hex')}`;
    const progress = { failures: 0, notBefore: 0, isPaused: false };
    await store.addSubscriber({ id, target, cursor: await source.history.cursorAt(seq), progress });
    this.#onChange();
    return id;
  }

  /** What waits for the subscriber is sent to its new target, unless `trial` throws. */
  async replace(id: string, target: SubscriberTarget, trial: () => Promise<void>): Promise<void> {
    await this.find(target.kind, id);
    await this.#refuseTwin(target, id);
    await trial();
    await this.#parts.store.replaceTarget(id, target);
    await this.resume(target.kind, id);
  }

  async list(kind: SubscriberTarget['kind']): Promise<SubscriberReport[]> {
    const { seq } = await this.#parts.source.feedHead();
    return Promise.all((await this.#all(kind)).map((subscriber) => this.#reportOn(subscriber, seq)));
  }

  async remove(kind: SubscriberTarget['kind'], id: string): Promise<void> {
    await this.find(kind, id);
    await this.#parts.store.removeSubscriber(id);
    this.#onChange();
  }

  /** Tries again at once, with the whole retry schedule ahead. */
  async resume(kind: SubscriberTarget['kind'], id: string): Promise<void> {
    const { target, progress } = await this.find(kind, id);
    if (target.kind === 'indexnow') await checkKey(target, this.#parts.http);
    await this.#parts.store.noteProgress(id, { ...progress, failures: 0, notBefore: 0, isPaused: false });
    this.#onChange();
  }

  async #all(kind: SubscriberTarget['kind']): Promise<Subscriber[]> {
    return (await this.#parts.store.subscribers()).filter(({ target }) => target.kind === kind);
  }

  async #refuseTwin(target: SubscriberTarget, ownId?: string): Promise<void> {
    const twin = (await this.#all(target.kind)).find(
      (other) => other.id !== ownId && errandOf(other.target) === errandOf(target),
    );
    if (twin) throw new Error(`${twin.id} sends this already. To replace it: aglets ${target.kind} remove ${twin.id}`);
  }

  async find(kind: SubscriberTarget['kind'], id: string): Promise<Subscriber> {
    const subscriber = await this.#parts.store.subscriber(id);
    if (subscriber?.target.kind === kind) return subscriber;
    throw new Error(`There is no ${id}. \`aglets ${kind} list\` shows the IDs.`);
  }

  async #reportOn({ id, target, cursor, progress }: Subscriber, head: number): Promise<SubscriberReport> {
    const { failures, error, isPaused, deliveredAt, notBefore } = progress;
    const queued = await this.#parts.store.countMessages(id);
    const behind = Math.max(head - cursor.seq, 0);
    let state: SubscriberReport['state'] = queued + behind > 0 ? 'sending' : 'idle';
    if (failures > 0) state = isPaused ? 'paused' : 'retrying';
    const times = {
      deliveredAt: deliveredAt === undefined ? undefined : new Date(deliveredAt).toISOString(),
      nextAttemptAt: state === 'retrying' ? new Date(notBefore).toISOString() : undefined,
    };
    return {
      id,
      url: shownAddressOf(target),
      site: target.site,
      conditions: conditionsOf(target),
      state,
      queued,
      behind,
      failures,
      error,
      ...times,
    };
  }
}

/** Many endpoints have a token in their path or query, and nothing tells it from the rest. */
function shownAddressOf(target: SubscriberTarget): string {
  if (target.kind === 'alert') return describeDestination(target.to);
  if (target.kind === 'indexnow') return target.url;
  const { origin, pathname, search } = new URL(target.url);
  return `${origin}/${pathname + search === '/' ? '' : '…'}`;
}

/** The same for two subscribers that would be sent the same. */
function errandOf(target: SubscriberTarget): string {
  return JSON.stringify([target.kind === 'alert' ? target.to : target.url, target.site, conditionsOf(target)]);
}

function conditionsOf(target: SubscriberTarget): string[] {
  const summary = target.kind === 'alert' && target.summary ? [describeSummary(target.summary)] : [];
  return [...describeConditions(target), ...summary];
}
