import { randomBytes } from 'node:crypto';
import type { Subscriber, SubscriberTarget } from '../feed-store.ts';
import { checkKey } from './index-now.ts';
import type { DeliveryParts } from './subscriber-delivery.ts';

/** What the operator sees of a subscriber. It holds no secret. Times are ISO 8601. */
export interface SubscriberReport {
  id: string;
  url: string;
  site?: string;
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

/** The operator's list of the webhooks and IndexNow engines that are told of changes. */
export class Subscriptions {
  readonly #parts: DeliveryParts;
  readonly #onChange: () => void;

  constructor(parts: DeliveryParts, onChange: () => void) {
    this.#parts = parts;
    this.#onChange = onChange;
  }

  /** It is sent the entries after `since`, or else those from now on. Returns its id. */
  async add(target: SubscriberTarget, since?: number): Promise<string> {
    const { source, store, http } = this.#parts;
    const twin = (await this.#all(target.kind)).find(
      (other) => other.target.url === target.url && other.target.site === target.site,
    );
    if (twin) throw new Error(`${twin.id} sends this already. To replace it: aglets ${target.kind} remove ${twin.id}`);
    const head = await source.feedHead();
    const seq = since ?? head.seq;
    if (seq > head.seq) throw new Error(`The feed ends at ${head.seq}. Give --since a number up to that.`);
    if (target.kind === 'indexnow') await checkKey(target, http);

    const id = `${target.kind}-${randomBytes(4).toString('hex')}`;
    const progress = { failures: 0, notBefore: 0, isPaused: false };
    await store.addSubscriber({ id, target, cursor: await source.history.cursorAt(seq), progress });
    this.#onChange();
    return id;
  }

  async list(kind: SubscriberTarget['kind']): Promise<SubscriberReport[]> {
    const { seq } = await this.#parts.source.feedHead();
    return Promise.all((await this.#all(kind)).map((subscriber) => this.#reportOn(subscriber, seq)));
  }

  async remove(kind: SubscriberTarget['kind'], id: string): Promise<void> {
    await this.#find(kind, id);
    await this.#parts.store.removeSubscriber(id);
    this.#onChange();
  }

  /** Tries again at once, with the whole retry schedule ahead. */
  async resume(kind: SubscriberTarget['kind'], id: string): Promise<void> {
    const { target, progress } = await this.#find(kind, id);
    if (target.kind === 'indexnow') await checkKey(target, this.#parts.http);
    await this.#parts.store.noteProgress(id, { ...progress, failures: 0, notBefore: 0, isPaused: false });
    this.#onChange();
  }

  async #all(kind: SubscriberTarget['kind']): Promise<Subscriber[]> {
    return (await this.#parts.store.subscribers()).filter(({ target }) => target.kind === kind);
  }

  async #find(kind: SubscriberTarget['kind'], id: string): Promise<Subscriber> {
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
    return { id, url: target.url, site: target.site, state, queued, behind, failures, error, ...times };
  }
}
