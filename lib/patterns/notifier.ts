import type { Aglet } from '../aglet.ts';
import type { AgletContext } from '../aglet-context.ts';
import type { AgletProxy } from '../aglet-proxy.ts';
import type { AnyClass } from '../class-registry.ts';
import { messageOf } from '../error-record.ts';
import type { Callback } from '../events.ts';
import { IllegalArgumentException, NotSerializableException } from '../exceptions.ts';
import { Message } from '../message.ts';
import { NOTIFIER_CHECK } from '../own-alarms.ts';
import type { Destination } from '../ticket.ts';
import { HOUR_MS } from '../time-units.ts';
import { giveUp, nextPause } from '../way-home.ts';
import { type Orders, ordersFrom, Servant } from './servant.ts';

interface Watch {
  destination: string;
  intervalMs: number;
  durationMs: number;
  stay: boolean;
}

interface News {
  content: { type: number; message: unknown; date: Date };
  pauses: number;
}

/**
 * Goes to a host, checks something there at intervals, and sends its master `notification` messages with `type`,
 * `message` and `date`. If you override `handleMessage`, pass what you do not handle to `super`.
 * A master that is out of reach is tried for an hour, without checks meanwhile. Then the owner sees a failure.
 */
export abstract class Notifier<Argument = unknown> extends Servant<Argument> {
  /** The values of `type`: a check said true; the time is up; a check or the move failed. It ends after the last two. */
  static readonly NOTIFICATION = 0;
  static readonly EXPIRY = 1;
  static readonly EXCEPTION = 2;

  /** What a notification carries as `message`. */
  protected MESSAGE: unknown = null;
  private watchOrders!: Watch;
  private expiresAt: number | null = null;
  private untoldNews?: News;

  /** `interval` and `duration` are in hours, and may be fractions. Without `stay`, it ends after one notification. */
  static async create(
    codeBase: string | null,
    type: AnyClass | string,
    context: AgletContext,
    master: Aglet | AgletProxy,
    destination: Destination,
    interval: number,
    duration: number,
    stay: boolean,
    argument: unknown = null,
  ): Promise<AgletProxy> {
    if (!(interval > 0 && duration >= 0)) {
      throw new IllegalArgumentException(
        `A notifier needs an interval above 0 and a duration, in hours, not ${interval} and ${duration}.`,
      );
    }
    const watch: Watch = {
      destination: String(destination),
      intervalMs: interval * HOUR_MS,
      durationMs: duration * HOUR_MS,
      stay,
    };
    return context.createAglet(codeBase, type, { ...ordersFrom(master, argument), watch });
  }

  /** Once, at the destination. */
  protected abstract initializeCheck(): Callback;

  /** True sends `MESSAGE` to the master. */
  protected abstract doCheck(): boolean | Promise<boolean>;

  override async onCreation(orders: Orders<Argument> & { watch: Watch }): Promise<void> {
    this.takeOrders(orders);
    this.watchOrders = orders.watch;
    await this.#orEnd(() => this.dispatch(orders.watch.destination));
  }

  override async run(): Promise<void> {
    if (this.expiresAt !== null || this.untoldNews) return;
    this.expiresAt = Date.now() + this.watchOrders.durationMs;
    await this.#orEnd(async () => {
      await this.initializeCheck();
      await this.#check();
    });
  }

  override async handleMessage(message: Message): Promise<boolean> {
    if (!message.sameKind(NOTIFIER_CHECK)) return false;
    await this.#orEnd(() => this.#check());
    return true;
  }

  async #check(): Promise<void> {
    if (this.untoldNews) return this.#tell(this.untoldNews);
    if (await this.doCheck()) return this.#notify(Notifier.NOTIFICATION, this.MESSAGE);
    await this.#awaitNextCheck();
  }

  async #awaitNextCheck(): Promise<void> {
    const remaining = (this.expiresAt as number) - Date.now();
    if (remaining <= 0) return this.#notify(Notifier.EXPIRY, 'The time is up.');
    await this.#wakeAfter(Math.ceil(Math.min(this.watchOrders.intervalMs, remaining)));
  }

  async #wakeAfter(ms: number): Promise<void> {
    this.getAgletContext().setAlarm(NOTIFIER_CHECK, ms);
    await this.snapshot();
  }

  async #orEnd(work: () => Callback): Promise<void> {
    try {
      await work();
    } catch (error) {
      await this.#notify(Notifier.EXCEPTION, messageOf(error));
    }
  }

  #notify(type: number, message: unknown): Promise<void> {
    return this.#tell({ content: { type, message, date: new Date() }, pauses: 0 });
  }

  async #tell(news: News): Promise<void> {
    const error = await this.tellMaster(new Message('notification', news.content));
    if (error instanceof NotSerializableException) throw error;
    const pause = error ? nextPause(this, 'its master', error, news.pauses++) : undefined;
    this.untoldNews = pause === undefined ? undefined : news;
    if (pause !== undefined) return this.#wakeAfter(pause);
    if (error) giveUp(this, 'its master', error);
    else if (news.pauses > 0) this.setText('');
    const goesOn = news.content.type === Notifier.NOTIFICATION && (this.watchOrders.stay || error);
    await (goesOn ? this.#awaitNextCheck() : this.dispose());
  }
}
