import { messageOf } from '../../../../lib/error-record.ts';
import { HOUR_MS } from '../../../../lib/time-units.ts';
import { Loop } from './loop.ts';
import { type DeliveryParts, SubscriberDelivery } from './subscriber-delivery.ts';

const EXPIRY_INTERVAL_MS = HOUR_MS;
const SURVEY_RETRY_MS = 1000;

/** The work that only one process may do at a time: it keeps a delivery for each subscriber, and expires history. */
export class Sender {
  readonly #parts: DeliveryParts;
  readonly #deliveries = new Map<string, Loop>();
  readonly #surveys: Loop;
  readonly #expiries: Loop;
  readonly #stopListening: () => void;
  #isInTrouble = false;

  /** It looks into the store every `surveyMs`, for what other processes have put there. */
  constructor(parts: DeliveryParts, surveyMs: number) {
    this.#parts = parts;
    this.#surveys = new Loop(parts.clock, async (stopping) =>
      (await this.#trySurvey(stopping)) ? surveyMs : SURVEY_RETRY_MS,
    );
    this.#expiries = new Loop(parts.clock, () => this.#expire());
    this.#stopListening = parts.source.history.listen(() => {
      for (const delivery of this.#deliveries.values()) delivery.wake();
    });
  }

  /** This process has changed the store. */
  wake(): void {
    this.#surveys.wake();
  }

  /** A message under way is cut short, and sent again by the next sender. */
  async stop(): Promise<void> {
    this.#stopListening();
    await Promise.all([this.#surveys, this.#expiries, ...this.#deliveries.values()].map((loop) => loop.stop()));
  }

  async #trySurvey(stopping: AbortSignal): Promise<boolean> {
    try {
      await this.#survey(stopping);
      this.#isInTrouble = false;
    } catch (error) {
      if (!this.#isInTrouble) this.#parts.log(`Webhooks and IndexNow wait: ${messageOf(error)}`);
      this.#isInTrouble = true;
    }
    return !this.#isInTrouble;
  }

  /** Three reads, however many subscribers there are. Only deliveries with something to do are woken. */
  async #survey(stopping: AbortSignal): Promise<void> {
    const { source, store, clock } = this.#parts;
    const subscribers = await store.subscribers();
    const queued = new Set(await store.subscribersWithMessages());
    const head = await source.feedHead();
    if (stopping.aborted) return;
    const removed = new Map(this.#deliveries);
    for (const { id, cursor, progress } of subscribers) {
      removed.delete(id);
      const isDue = !progress.isPaused && progress.notBefore <= clock.now();
      if (!this.#deliveries.has(id)) this.#deliveries.set(id, this.#newDelivery(id));
      else if (isDue && (queued.has(id) || cursor.seq !== head.seq)) this.#deliveries.get(id)?.wake();
    }
    for (const [id, delivery] of removed) void delivery.stop().then(() => this.#deliveries.delete(id));
  }

  #newDelivery(id: string): Loop {
    const delivery = new SubscriberDelivery(id, this.#parts);
    return new Loop(this.#parts.clock, (stopping) => delivery.step(stopping));
  }

  async #expire(): Promise<number> {
    const { source, clock, log } = this.#parts;
    await source.history
      .expire(clock.now())
      .catch((error) => log(`Old history cannot be dropped: ${messageOf(error)}`));
    return EXPIRY_INTERVAL_MS;
  }
}
