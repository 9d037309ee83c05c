import type { Aglet } from '../aglet.ts';
import { registerBuiltInClass } from '../class-registry.ts';
import { messageOf } from '../error-record.ts';
import { type Callback, MobilityAdapter } from '../events.ts';
import { IllegalMonitorStateException, ServerNotFoundException } from '../exceptions.ts';
import { type Message, toMessage } from '../message.ts';
import type { Destination } from '../ticket.ts';
import { SECOND_MS } from '../time-units.ts';
import { answerSender, giveUp, isDestinationsFault, isHome, isSamePlace, nextPause } from '../way-home.ts';

/** A move that has failed, and is tried again because it may lead home. */
interface Retry {
  pauses: number;
  isMoving: boolean;
}

/**
 * One move, and a message that the aglet sends itself on arrival, before `run`.
 * Home is tried for an hour. Meanwhile `go` does not return, the message at hand is answered with null,
 * and the aglet handles others.
 */
abstract class OneStopItinerary extends MobilityAdapter {
  protected readonly aglet: Aglet;
  private message: Message | null = null;
  declare private retryOfMove?: Retry;

  constructor(aglet: Aglet) {
    super();
    this.aglet = aglet;
    aglet.addMobilityListener(this);
  }

  /** Gets what `go` would reject with, if a restart has ended that call while home was being tried. */
  handleTripException(error: unknown): Callback {
    console.warn(`The aglet stays here: ${messageOf(error)}`);
  }

  override async onArrival(): Promise<void> {
    const here = this.aglet.getAgletContext().getHostingURL();
    // Somebody else has moved it during a pause. Unless that was to its goal, it goes on trying from here.
    if (this.retryOfMove?.isMoving === false && !this.goalsOfMove().some((goal) => isSamePlace(goal, here)))
      return this.onActivation();
    const { message } = this;
    this.forgetMove();
    if (message) await this.aglet.getProxy().sendFutureMessage(message).getReply();
  }

  onActivation(): void {
    const retry = this.retryOfMove;
    if (!retry) return;
    void this.pauseInMove(retry, SECOND_MS)
      .then(() => this.keepMoving(retry))
      .catch((error) => this.handleTripException(error));
  }

  /** A copy does not set out by itself. */
  onClone(): void {
    this.forgetMove();
  }

  override toJSON(): unknown {
    return { aglet: this.aglet.getProxy(), goals: this.goalsOfMove(), message: this.message };
  }

  protected abstract goalsOfMove(): string[];

  protected abstract tryToMove(): Promise<void>;

  protected async moveWith(message?: Message | string): Promise<void> {
    this.forgetMove();
    this.message = message === undefined ? null : toMessage(message);
    return this.keepMoving({ pauses: 0, isMoving: true });
  }

  private async keepMoving(retry: Retry): Promise<void> {
    const { aglet } = this;
    for (;;) {
      // Only a failed dispatch comes back.
      const error = await this.tryToMove().catch((error) => error);
      const home = this.goalsOfMove().find((goal) => isHome(aglet, goal));
      const pause = home && isDestinationsFault(error) ? nextPause(aglet, home, error, retry.pauses) : undefined;
      if (pause === undefined) {
        if (home && retry.pauses > 0) giveUp(aglet, home, error);
        this.forgetMove();
        throw error;
      }
      if (retry.pauses++ === 0) await this.beginRetry(retry);
      await this.pauseInMove(retry, pause);
    }
  }

  private async beginRetry(retry: Retry): Promise<void> {
    const { aglet } = this;
    this.retryOfMove = retry;
    aglet.addPersistencyListener(this);
    aglet.addCloneListener(this);
    await aglet.snapshot();
    try {
      aglet.exitMonitor();
      answerSender();
    } catch (error) {
      // A timer, say, has no mailbox to release.
      if (!(error instanceof IllegalMonitorStateException)) throw error;
    }
  }

  /** It never ends if a later `go` has taken over. */
  private async pauseInMove(retry: Retry, ms: number): Promise<void> {
    retry.isMoving = false;
    await new Promise<void>((resume) => setTimeout(() => retry === this.retryOfMove && resume(), ms));
    retry.isMoving = true;
  }

  private forgetMove(): void {
    this.message = null;
    this.retryOfMove = undefined;
  }
}

/**
 * One move, and a message to itself on arrival. Like every itinerary, it is made with its aglet and travels with it.
 *
 * @example await this.itinerary.go('atp://127.0.0.1:4435', 'sayHello');
 */
export class SimpleItinerary extends OneStopItinerary {
  declare private addressOfMove: string;

  /** Move, and there handle the message. On success this never returns. */
  go(address: Destination, message?: Message | string): Promise<void> {
    this.addressOfMove = String(address);
    return this.moveWith(message);
  }

  protected override goalsOfMove(): string[] {
    return this.addressOfMove ? [this.addressOfMove] : [];
  }

  protected override tryToMove(): Promise<void> {
    return this.aglet.dispatch(this.addressOfMove);
  }
}
registerBuiltInClass(SimpleItinerary, 'SimpleItinerary');

/** Goes to the first of several hosts that will have the aglet. */
export class AlternateItinerary extends OneStopItinerary {
  private readonly alternates = new Set<string>();

  addAlternate(address: Destination): void {
    this.alternates.add(String(address));
  }

  removeAlternate(address: Destination): void {
    this.alternates.delete(String(address));
  }

  /** On success this never returns. Rejects with `ServerNotFoundException` if no host accepts. */
  go(message?: Message | string): Promise<void> {
    return this.moveWith(message);
  }

  protected override goalsOfMove(): string[] {
    return [...this.alternates];
  }

  protected override async tryToMove(): Promise<void> {
    const refusals: string[] = [];
    for (const address of this.alternates) {
      try {
        await this.aglet.dispatch(address);
      } catch (error) {
        if (!isDestinationsFault(error)) throw error;
        refusals.push(messageOf(error));
      }
    }
    throw new ServerNotFoundException(
      `No alternate took the aglet. ${refusals.join(' ') || 'Call addAlternate first.'}`,
    );
  }
}
registerBuiltInClass(AlternateItinerary, 'AlternateItinerary');
