import type { Aglet } from '../aglet.ts';
import type { AgletProxy } from '../aglet-proxy.ts';
import { messageOf } from '../error-record.ts';
import { type Callback, MobilityAdapter } from '../events.ts';
import { IllegalArgumentException } from '../exceptions.ts';
import { ITINERARY_STEP } from '../own-alarms.ts';
import { Printable } from '../printable.ts';
import type { Destination } from '../ticket.ts';
import { giveUp, isHome, isSamePlace, isTemporary, nextPause } from '../way-home.ts';

/** Work to do at a stop. It travels, so export your subclass, and give it no `#private` members. */
export abstract class Task extends Printable {
  abstract execute(itinerary: SeqItinerary): Callback;
}

interface Stop {
  address: string;
  task: Task | null;
}

/**
 * Stops to visit in order, with a task at each. A stop that cannot be reached is skipped, but home is first
 * tried for an hour. The trip goes on after a restart, and a crash may repeat the task at hand.
 * It pauses, until `goToNext`, if anything else moves the aglet or a task suspends it.
 */
export abstract class SeqItinerary extends MobilityAdapter {
  protected readonly aglet: Aglet;
  /** What the trip still owes at the current stop. */
  protected phase: 'idle' | 'moving' | 'waiting' | 'arrived' | 'working' | 'worked' = 'idle';
  private stops: Stop[] = [];
  private current: Stop | null = null;
  private nextIndex = 0;
  private missesInARow = 0;
  /** How often it has paused on its way to the current stop. */
  declare private pausesForStop?: number;
  private repeats = false;
  private origin: string | null = null;

  constructor(aglet: Aglet) {
    super();
    this.aglet = aglet;
    aglet.addMobilityListener(this);
    aglet.addPersistencyListener(this);
    aglet.addCloneListener(this);
  }

  addTask(address: Destination, task: Task | null): void {
    this.stops.push({ address: String(address), task });
  }

  addAddress(address: Destination): void {
    this.addTask(address, null);
  }

  /** Go to the first stop. Like `dispatch`, it returns only if the aglet has not moved. */
  startTrip(): Promise<void> {
    this.origin = this.aglet.getAgletContext().getHostingURL();
    this.nextIndex = 0;
    this.missesInARow = 0;
    return this.goToNext();
  }

  /** Go to the next stop, or end the trip. The aglet does not go home unless home is a stop. */
  async goToNext(): Promise<void> {
    // A round in which no stop answered would otherwise be repeated for ever.
    if (this.repeats && this.atLastDestination() && this.missesInARow < this.size()) this.nextIndex = 0;
    this.current = this.stops[this.nextIndex] ?? null;
    this.pausesForStop = undefined;
    if (this.current) {
      this.nextIndex++;
      return this.move();
    }
    this.phase = 'idle';
    await this.onTermination();
  }

  setRepeat(repeats: boolean): void {
    this.repeats = repeats;
  }

  isRepeat(): boolean {
    return this.repeats;
  }

  /** True at the last stop, and after it. */
  atLastDestination(): boolean {
    return this.nextIndex >= this.stops.length;
  }

  size(): number {
    return this.stops.length;
  }

  addresses(): string[] {
    return this.stops.map(({ address }) => address);
  }

  getAddressAt(index: number): string {
    return this.stopAt(index).address;
  }

  getTaskAt(index: number): Task | null {
    return this.stopAt(index).task;
  }

  /** Removes the whole stop. */
  removeTaskAt(index: number): void {
    this.stopAt(index);
    this.stops.splice(index, 1);
    if (index < this.nextIndex) this.nextIndex--;
  }

  /** -1 if there is no such stop. */
  indexOf(wanted: Destination | Task): number {
    return this.stops.findIndex(({ address, task }) => task === wanted || address === String(wanted));
  }

  /** The stop that the aglet is at, or is trying to reach. Null before and after the trip. */
  getCurrentAddress(): string | null {
    return this.current?.address ?? null;
  }

  /** Where the trip began. */
  getOrigin(): string | null {
    return this.origin;
  }

  getOwnerAglet(): AgletProxy {
    return this.aglet.getProxy();
  }

  clear(): void {
    this.stops = [];
    this.nextIndex = 0;
  }

  /** A task has failed. The trip goes on afterwards. */
  handleException(error: unknown): Callback {
    console.warn(`The task at ${this.getCurrentAddress()} failed: ${messageOf(error)}`);
  }

  /** A move has failed, or home has been given up. An override that calls neither `super` nor `goToNext` pauses the trip. */
  handleTripException(error: unknown): Callback {
    console.warn(`Skipping ${this.getCurrentAddress()}: ${messageOf(error)}`);
    return this.goToNext();
  }

  override async onArrival(): Promise<void> {
    if (this.phase === 'waiting') {
      // Somebody else has moved it. Unless that was to its stop, it goes on trying from here.
      if (!isSamePlace(this.getCurrentAddress() ?? '', this.aglet.getAgletContext().getHostingURL())) return;
      this.phase = 'moving';
    }
    this.phase = this.phase === 'moving' ? 'arrived' : 'idle';
    this.missesInARow = 0;
    if (this.phase === 'arrived') await this.beginWork();
  }

  /** A task has its turn to itself, so it is the task that asks for this. It is not done again on waking. */
  onDeactivating(): void {
    if (this.phase === 'working') this.phase = 'worked';
  }

  async onActivation(): Promise<void> {
    if (this.phase === 'moving') await this.move();
    else if (this.phase === 'worked') await this.goToNext();
    else if (this.phase === 'working') {
      this.phase = 'arrived';
      await this.beginWork();
    }
  }

  /** A copy has the plan, but does not set out by itself. */
  onClone(): void {
    this.phase = 'idle';
  }

  /** For hosts: the alarm has rung. */
  async takeStep(): Promise<void> {
    if (this.phase === 'waiting') await this.move();
    else if (this.phase === 'arrived') await this.work();
  }

  override toJSON(): unknown {
    return { stops: this.addresses(), current: this.getCurrentAddress(), phase: this.phase, origin: this.origin };
  }

  /** Whether a stop is tried for an hour. By default that is home: the aglet's origin, or where the trip began. */
  protected waitsForStop(address: string): boolean {
    return isHome(this.aglet, address) || isSamePlace(address, this.origin ?? '');
  }

  /** After the last stop. */
  protected onTermination(): Callback {}

  protected getCurrentTask(): Task | null {
    return this.current?.task ?? null;
  }

  protected beginWork(): Callback {
    return this.work();
  }

  protected async work(): Promise<void> {
    this.phase = 'working';
    try {
      await this.getCurrentTask()?.execute(this);
    } catch (error) {
      await this.handleException(error);
    }
    // The task may have ended the trip itself, or have had a deactivation vetoed.
    if (['working', 'worked'].includes(this.phase)) await this.goToNext();
  }

  private async move(): Promise<void> {
    const { address } = this.current as Stop;
    this.phase = 'moving';
    try {
      await this.aglet.dispatch(address);
    } catch (error) {
      const isAwaited = this.waitsForStop(address);
      const pauses = this.pausesForStop ?? 0;
      const pause = isAwaited && isTemporary(error) ? nextPause(this.aglet, address, error, pauses) : undefined;
      if (pause !== undefined) {
        this.phase = 'waiting';
        this.pausesForStop = pauses + 1;
        return this.aglet.getAgletContext().setAlarm(ITINERARY_STEP, pause);
      }
      this.phase = 'idle';
      this.missesInARow++;
      await this.handleTripException(isAwaited ? giveUp(this.aglet, address, error) : error);
    }
  }

  private stopAt(index: number): Stop {
    const stop = this.stops[index];
    if (!stop) throw new IllegalArgumentException(`There is no stop ${index}: the ${this.size()} stops count from 0.`);
    return stop;
  }
}

export async function takeItinerarySteps(listeners: Iterable<object>): Promise<void> {
  for (const listener of [...listeners]) if (listener instanceof SeqItinerary) await listener.takeStep();
}
