import { messageOf } from '../../../../lib/error-record.ts';
import { HOUR_MS } from '../../../../lib/time-units.ts';
import { Routine } from '../../../common/time/routine.ts';
import type { DeliveryParts } from './channel.ts';
import { waitBefore } from './retries.ts';
import { SubscriberDelivery } from './subscriber-delivery.ts';

const EXPIRY_INTERVAL_MS = HOUR_MS;
const SURVEY_RETRY_MS = 1000;

/** The work that only one process may do at a time: it keeps a delivery for each subscriber, and expires history. */
export class Sender {
  readonly #parts: DeliveryParts;
  readonly #deliveries = new Map<string, Routine>();
  readonly #surveys: Routine;
  readonly #expiries: Routine;
  readonly #stopListening: () => void;
  #isInTrouble = false;

  /** It looks into the store every `surveyMs`, for what other processes have put there. */
  constructor(parts: DeliveryParts, surveyMs: number) {
    this.#parts = parts;
    this.#surveys = new Routine(parts.clock, async (stopping) =>
      (await this.#trySurvey(stopping)) ? surveyMs : SURVEY_RETRY_MS,
    );
    this.#expiries = Routine.every(parts.clock, EXPIRY_INTERVAL_MS, () => this.#expire());
    for (const routine of [this.#surveys, this.#expiries]) void routine.runSoon();
    this.#stopListening = parts.source.history.listen(() => {
      for (const delivery of this.#deliveries.values()) void delivery.runSoon();
    });
  }

  /** This process has changed the store. */
  wake(): void {
    void this.#surveys.runSoon();
  }

  /** A message under way is cut short, and sent again by the next sender. */
  async stop(): Promise<void> {
    this.#stopListening();
    await Promise.all([this.#surveys, this.#expiries, ...this.#deliveries.values()].map((routine) => routine.stop()));
  }

  async #trySurvey(stopping: AbortSignal): Promise<boolean> {
    try {
      await this.#survey(stopping);
      this.#isInTrouble = false;
    } catch (error) {
      if (!this.#isInTrouble) this.#parts.log(`Alerts, webhooks and IndexNow wait: ${messageOf(error)}`);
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
      const isDue = !progress.isPaused && waitBefore(progress, clock.now()) === 0;
      if (!this.#deliveries.has(id)) this.#deliveries.set(id, this.#newDelivery(id));
      else if (isDue && (queued.has(id) || cursor.seq !== head.seq)) void this.#deliveries.get(id)?.runSoon();
    }
    for (const [id, delivery] of removed) void delivery.stop().then(() => this.#deliveries.delete(id));
  }

  #newDelivery(id: string): Routine {
    const delivery = new SubscriberDelivery(id, this.#parts);
    const routine = new Routine(this.#parts.clock, (stopping) => delivery.step(stopping));
    void routine.runSoon();
    return routine;
  }

  async #expire(): Promise<void> {
    const { source, clock, log } = this.#parts;
    await source.history
      .expire(clock.now())
      .catch((error) => log(`Old history cannot be dropped: ${messageOf(error)}`));
  }
}
