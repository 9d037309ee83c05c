import { DAY_MS } from '../../lib/time-units.ts';
import type { Cluster } from './cluster.ts';
import type { FlushFate, Machine } from './machine.ts';
import type { Mishap } from './network.ts';

const MISHAPS: Mishap[] = ['dropped', 'duplicated', 'delayed', 'proxy error', 'cut'];
/** Faults are aimed at hand-overs, and spare enough of what leads up to them. */
const EXPOSURE: Record<string, number> = { DISPATCH: 2.5, RESOLVE: 1.5, MESSAGE: 0.3, ADMIT: 0.3, FETCH: 0.3 };
const FLUSH_FATES: FlushFate[] = ['crash before', 'crash after', 'full', 'error, stored', 'error, not stored'];

/** Everything that goes wrong. Each seed has only some kinds, since all at once would hide one behind another. */
export class Faults {
  readonly #cluster: Cluster;
  readonly #fullDisks = new Set<Machine>();
  readonly #outages: (() => void)[];
  readonly #spanMs: number;
  #isOver = false;

  /** They go on for about `spanMs`. */
  constructor(cluster: Cluster, spanMs: number) {
    this.#spanMs = spanMs;
    this.#cluster = cluster;
    const { world, network, machines } = cluster;
    const { dice } = world;
    const some = <Item>(items: Item[]): Item[] => items.filter(() => dice.chance(0.6));
    const [mishaps, fates] = [some(MISHAPS), some(FLUSH_FATES)];
    const [mishapRate, flushRate] = [dice.pick([0.05, 0.12, 0.25]), dice.pick([0.01, 0.03, 0.08])];

    network.mishap = (method) => {
      const mishap =
        !this.#isOver && dice.chance(mishapRate * (EXPOSURE[method] ?? 1)) ? dice.pick(mishaps) : undefined;
      // A message is handled at most once only because ATP's connections refuse a frame that comes again.
      return mishap === 'duplicated' && method === 'MESSAGE' ? undefined : mishap;
    };
    for (const machine of machines) {
      machine.onCrash = () => world.clock.after(dice.duration(10, spanMs / 4), () => machine.start());
      machine.nextFlush = () => {
        if (this.#isOver) return { delayMs: 1, fate: 'stored' };
        const delayMs = dice.chance(0.1) ? dice.duration(5, 500) : dice.between(0, 3);
        if (this.#fullDisks.has(machine)) return { delayMs, fate: 'full' };
        return { delayMs, fate: (dice.chance(flushRate) ? dice.pick(fates) : undefined) ?? 'stored' };
      };
    }
    const any = (): Machine => dice.pick(machines);
    this.#outages = some([
      () => any().crash(),
      () => this.#stop(any()),
      () => this.#cutOff(network.blocked, 'passes nothing'),
      () => this.#cutOff(network.undiallable, 'cannot be dialled'),
      () => this.#fillDisk(any()),
      () => this.#jumpClock(any()),
      () => this.#revoke(any(), any()),
      () => this.#closeDepot(any()),
      () => this.#loseKeptStates(any()),
    ]);
  }

  /** Bring about one of the faults that last a while. */
  strike(): void {
    if (!this.#isOver) this.#cluster.world.dice.pick(this.#outages)?.();
  }

  async end(): Promise<void> {
    const cluster = this.#cluster;
    const { world, network, machines } = cluster;
    world.note('', 'the faults end');
    this.#isOver = true;
    network.blocked.clear();
    network.undiallable.clear();
    // A commit that has been doomed already, or a stop, has yet to take its course.
    await world.run(1000);
    await world.run(120_000, () => machines.every(({ life }) => !life?.isStopping));
    const trusting = machines.map((machine) => machine.start().store.commit(() => cluster.trustAll(machine)));
    await world.finish('Trusting again', Promise.all(trusting));
    await world.finish('Opening the depots', Promise.all(machines.map((machine) => cluster.openDepot(machine))));
  }

  #stop(machine: Machine): void {
    this.#cluster.world.count('clean stop');
    machine.stop();
  }

  #cutOff(ways: Set<string>, how: string): void {
    const { world, machines } = this.#cluster;
    const from = world.dice.pick(machines);
    const way = `${from.name}>${world.dice.pick(machines.filter((machine) => machine !== from)).name}`;
    this.#forAWhile(way, how, ways, way);
  }

  #closeDepot({ life, name }: Machine): void {
    life?.runtime.ports.close(life.runtime.operator, 'depot').then(
      () => this.#cluster.world.note(name, 'closes its depot'),
      () => {},
    );
  }

  #loseKeptStates({ life, name }: Machine): void {
    life?.store
      .commit(() => life.store.states.forgetOld(Infinity))
      .then(
        () => this.#cluster.world.note(name, 'drops the states of aglets that have left'),
        () => {},
      );
  }

  #fillDisk(machine: Machine): void {
    this.#forAWhile(machine.name, 'has a full disk', this.#fullDisks, machine);
  }

  #forAWhile<Item>(who: string, how: string, set: Set<Item>, item: Item): void {
    const { world } = this.#cluster;
    world.note(who, how);
    set.add(item);
    world.clock.after(
      world.dice.duration(100, this.#spanMs / 2),
      () => set.delete(item) && world.note(who, `no longer ${how}`),
    );
  }

  /** A month is longer than any record is kept by age. */
  #jumpClock(machine: Machine): void {
    const { world } = this.#cluster;
    const ms = world.dice.pick([-120_000, 3_600_000, 31 * DAY_MS]);
    machine.skewMs += ms;
    world.count(ms < 0 ? 'clock: back' : 'clock: forward');
    world.note(machine.name, `has its clock set by ${ms / 1000} s`);
  }

  #revoke(machine: Machine, other: Machine): void {
    const cluster = this.#cluster;
    const { world } = cluster;
    if (machine === other) return;
    const change = (text: string, work: () => void): unknown =>
      machine.life?.store.commit(work).then(
        () => world.note(machine.name, text),
        () => {},
      );
    change(`no longer trusts ${other.name}`, () => {
      // Through the store, which keeps trust in memory. Without its mark the key is a stranger, whose aglets run on.
      machine.life?.store.trust.withdraw(other.peer.owner, 'keep');
      machine.disk.all('DELETE FROM untrusted');
    });
    world.clock.after(world.dice.duration(100, this.#spanMs / 2), () => {
      // `end` has done it by then, and a later write would pass for an aglet's.
      if (!this.#isOver) change('trusts all', () => cluster.trustAll(machine));
    });
  }
}
