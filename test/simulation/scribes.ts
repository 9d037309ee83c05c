import type { AgletProxy } from '../../lib/aglet-proxy.ts';
import { Message } from '../../lib/message.ts';
import type { Cluster } from './cluster.ts';
import type { Biography } from './custody-check.ts';
import { type Life, type Machine, nick } from './machine.ts';
import { proxyFor } from './operators.ts';
import type { Step } from './script.ts';
import { ask, pause, reply, scriptsFor } from './scripts.ts';
import { demand } from './world.ts';

const CLASSES = ['Scribe', 'MachineScribe', 'HastyScribe'];
const MOST_SCRIBES = 6;
/** For a circle across servers, while nothing else is wrong. */
const CIRCLE_MS = 5000;

/** The workload for what an aglet remembers, and for aglets that wait for each other. */
export class Scribes {
  readonly #cluster: Cluster;
  #lastNumber = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  /** Most begin on one server, where they do not wait for the disk between themselves. */
  begin(): Promise<unknown> {
    const { world, machines } = this.#cluster;
    const home = world.dice.pick(machines);
    return Promise.all(
      ['Scribe', ...CLASSES].map((className) =>
        (world.dice.chance(0.7) ? home : world.dice.pick(machines)).call(({ operator }) =>
          operator.context.createAglet('scribe', className),
        ),
      ),
    );
  }

  /** Several at nearly one time, so that turns find the changes of others still on their way to the disk. */
  act(): void {
    const { dice, clock } = this.#cluster.world;
    this.#actOnce();
    if (dice.chance(0.4)) clock.after(dice.duration(1, 1000) - 1, () => this.#actOnce());
  }

  /** Each must still be found, with all that it has told of. Then come the checks that need a quiet network. */
  async examineAll(): Promise<void> {
    const { world } = this.#cluster;
    const scribes = this.#living();
    for (const aglet of scribes) {
      const life = aglet.holder.life as Life;
      await world.finish(`Waking ${nick(aglet.id)}`, proxyFor(aglet, life, true).activate());
      // A plan may hold a proxy, which would change as it hears where its aglet is.
      const steps: Step[] = [{ do: 'in run', steps: [] }, this.#change(), reply];
      await world.finish(`The last call on ${nick(aglet.id)}`, this.#play(aglet, life, steps));
    }
    await this.#checkNothingIsWritten(scribes);
    await this.#checkCircle(scribes.slice(0, world.dice.between(2, 4)));
  }

  #actOnce(): void {
    const cluster = this.#cluster;
    const { world, machines, operators } = cluster;
    const { dice } = world;
    const scribes = this.#living();
    const aglet = dice.pick(scribes);
    const address = dice.pick(machines).url;
    const hasRoom = scribes.length < MOST_SCRIBES;
    if (dice.chance(0.2)) {
      const errands: Record<string, (proxy: AgletProxy, life: Life) => Promise<unknown>> = {
        dispatch: (proxy) => proxy.dispatch(address),
        retract: (proxy, { operator }) => operator.context.retractAglet(proxy.getAddress(), aglet.id),
        sleep: (proxy) => proxy.deactivate(dice.duration(10, 5000)),
        ...(hasRoom && { clone: (proxy) => proxy.clone() }),
        ...(scribes.length > 4 && { dispose: (proxy) => proxy.dispose() }),
      };
      const [name, errand] = dice.pick(Object.entries(errands));
      operators.ask(cluster.ownerOf(aglet), name, nick(aglet.id), (life) => errand(proxyFor(aglet, life, true), life));
      return;
    }
    const others = scribes.filter((each) => each !== aglet);
    const neighbours = others.filter(({ holder }) => holder === aglet.holder);
    const near = dice.pick(neighbours.length > 0 && dice.chance(0.8) ? neighbours : others);
    const other = dice.pick(others.filter((each) => each !== near)) ?? near;
    const machine = dice.chance(0.5) ? aglet.holder : dice.pick(machines);
    const { life } = machine;
    if (!life || !near) return;
    const proxy = (of: Biography): AgletProxy => proxyFor(of, life, dice.chance(0.8));
    const cast = { self: proxy(aglet), near: proxy(near), other: proxy(other) };
    const scripts = scriptsFor({ dice, change: () => this.#change(), address, hasRoom, ...cast });
    // Nothing would undo such a turn of one that has opted out, and it could never move again.
    const isFit = (name: string): boolean => aglet.className !== 'HastyScribe' || !name.startsWith('spoil');
    const [name, write] = dice.pick(Object.entries(scripts).filter(([name]) => isFit(name)));
    const kind =
      aglet.className === 'MachineScribe' && name !== 'change and delegate' && dice.chance(0.3) ? 'turn' : 'play';
    operators.ask(machine, name, nick(aglet.id), () => this.#play(aglet, life, write(), kind));
  }

  async #play(aglet: Biography, life: Life, steps: Step[], kind = 'play'): Promise<void> {
    const { memory } = this.#cluster;
    const see = (text: unknown): void => {
      if (!life.isOver)
        this.#cluster.guard(() => memory.see(String(text), `in an answer to ${life.machine.name}'s operator`));
    };
    const answer = await proxyFor(aglet, life, true)
      .sendMessage(new Message(kind, { steps, known: '' }))
      .catch((error) => {
        see(error.message);
        throw error;
      });
    see(answer);
    if (aglet.className === 'HastyScribe') return;
    // A reply that names no change still acknowledges those that came before it.
    const replyAt = steps.indexOf(reply);
    const acknowledged = replyAt < 0 ? steps : steps.slice(0, replyAt);
    see(acknowledged.map((step) => (step.do === 'change' ? `#c${step.number}#` : '')));
    const isSpoilt = acknowledged.some((step) => step.do === 'spoil');
    this.#cluster.guard(() =>
      demand(!isSpoilt, () => `${nick(aglet.id)} has acknowledged state that cannot be stored.`),
    );
  }

  /** Not for a turn that changes nothing, nor for an aglet that has opted out. */
  async #checkNothingIsWritten(scribes: Biography[]): Promise<void> {
    const { world, machines } = this.#cluster;
    const rowsWritten = (machine: Machine): unknown =>
      machine.disk.all<{ rows: number }>('SELECT total_changes() AS rows')[0]?.rows;
    await world.run(10_000);
    for (const aglet of scribes) {
      const before = machines.map(rowsWritten).join();
      const near = scribes.find((each) => each !== aglet && each.holder === aglet.holder);
      const life = aglet.holder.life as Life;
      const steps = [
        ...(aglet.className === 'HastyScribe' ? [this.#change()] : []),
        ...(near ? [ask(proxyFor(near, life, true), reply)] : []),
        reply,
      ];
      await world.finish(`Reading ${nick(aglet.id)}`, this.#play(aglet, life, steps));
      await world.run(2000);
      demand(
        machines.map(rowsWritten).join() === before,
        () => `Needless write: a turn of ${nick(aglet.id)} had nothing to store.`,
      );
    }
  }

  /** Each asks the next from a turn of its own. The last asks the first, or only keeps the others waiting. */
  async #checkCircle(ring: Biography[]): Promise<void> {
    const { world, circles } = this.#cluster;
    const isClosed = world.dice.chance(0.7);
    const brokenBefore = circles.broken;
    const pauses = ring.map(() => world.dice.duration(50, 3000));
    const turns = ring.map((aglet, index) => {
      const life = aglet.holder.life as Life;
      const next = ring[index + 1] ?? (isClosed ? ring[0] : undefined);
      const wait = next ? ask(proxyFor(next, life, true), this.#change(), reply) : pause(20_000);
      return this.#play(aglet, life, [pause(pauses[index] as number), wait, reply]);
    });
    const ends = Promise.allSettled(turns);
    const isBroken = await world.run(Math.max(...pauses) + CIRCLE_MS, () => circles.broken > brokenBefore);
    demand(!isClosed || isBroken, () => `Unbroken circle: ${ring.map(({ id }) => nick(id))} have waited too long.`);
    await world.finish(
      'Asking each other',
      ends.then(() => Promise.all(turns)),
    );
    const servers = new Set(ring.map(({ holder }) => holder)).size;
    world.count(`${isClosed ? 'circle' : 'line'} of waits: ${servers > 1 ? 'across servers' : 'on one server'}`);
  }

  #change(): Step {
    return { do: 'change', number: ++this.#lastNumber };
  }

  #living(): Biography[] {
    return CLASSES.flatMap((className) => this.#cluster.custody.living(className));
  }
}
