import type { AgletProxy } from '../../lib/aglet-proxy.ts';
import { DIGEST_PORT } from '../../lib/digest.ts';
import { Message } from '../../lib/message.ts';
import type { Cluster } from './cluster.ts';
import type { Biography } from './custody-check.ts';
import { type Life, type Machine, nick } from './machine.ts';
import { proxyFor } from './operators.ts';
import { demand } from './world.ts';

const MOST_ROVERS = 6;
const MOST_COLLECTIONS = 30;

type Errand = (proxy: AgletProxy, aglet: Biography, life: Life) => Promise<unknown>;

/** The workload for hand-overs and posts. */
export class Workload {
  readonly #cluster: Cluster;
  #lastNumber = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
  }

  begin(): Promise<unknown> {
    const { world, machines } = this.#cluster;
    return Promise.all([1, 2, 3].map(() => this.create(world.dice.pick(machines))));
  }

  create(machine: Machine): Promise<AgletProxy> {
    const postsTo = this.#anyAddress();
    return machine.call(({ operator }) => operator.context.createAglet('rover', 'Rover', postsTo));
  }

  act(): void {
    const cluster = this.#cluster;
    const { dice } = cluster.world;
    const rovers = cluster.custody.living('Rover');
    if (rovers.length < 2) {
      const machine = dice.pick(cluster.machines);
      cluster.operators.ask(machine, 'create', '', () => this.create(machine));
      return;
    }
    if (dice.chance(0.15)) {
      const holder = dice.pick(cluster.machines);
      cluster.operators.ask(dice.pick(cluster.machines), 'collect', `from ${holder.name}`, (life) =>
        collect(life, holder),
      );
      return;
    }
    const aglet = dice.pick(rovers);
    const [name, errand] = dice.pick(this.#errands(rovers.length < MOST_ROVERS));
    const isKnown = dice.chance(0.5);
    cluster.operators.ask(cluster.ownerOf(aglet), name, nick(aglet.id), (life) =>
      errand(proxyFor(aglet, life, isKnown), aglet, life),
    );
  }

  /** What only an operator can do: offer again what was set aside, and collect. A post may be promised to any server. */
  async emptyDepots(): Promise<void> {
    const cluster = this.#cluster;
    const { world, machines, posts } = cluster;
    for (let round = 0; !posts.isEmpty; round++) {
      demand(round < MOST_COLLECTIONS, () => 'Stuck: collecting does not empty the ports and outboxes.');
      for (const { life, name } of machines as (Machine & { life: Life })[]) {
        const { outboxControl } = life.runtime.portService;
        const setAside = outboxControl
          .list()
          .filter(({ state, port }) => state === 'set-aside' && port !== DIGEST_PORT);
        if (setAside.length > 0)
          await world.finish('Offering posts again', outboxControl.retry(setAside.map(({ seq }) => seq)));
        for (const holder of machines) {
          if (posts.hasInDepot(holder)) await world.finish(`Collecting by ${name}`, collect(life, holder));
        }
      }
      await cluster.recover();
    }
  }

  /** Each rover must still be found, count, and travel. */
  async examineAll(): Promise<void> {
    const cluster = this.#cluster;
    const { world, custody } = cluster;
    const examine = async (aglet: Biography): Promise<void> => {
      const life = cluster.ownerOf(aglet).life as Life;
      const proxy = proxyFor(aglet, life, custody.forgotten.has(aglet.id));
      await proxy.activate();
      await this.#count(proxy, aglet);
      const home = await life.operator.context.retractAglet(proxy.getAddress(), aglet.id);
      demand(home.getAddress() === aglet.holder.url, () => `${nick(aglet.id)} is not where its retract says.`);
    };
    for (const aglet of custody.living('Rover'))
      await world.finish(`The last call on ${nick(aglet.id)}`, examine(aglet));
  }

  #errands(hasRoom: boolean): [string, Errand][] {
    const { dice } = this.#cluster.world;
    const tell =
      (kind: string, arg: (aglet: Biography) => unknown = () => null): Errand =>
      (proxy, aglet) =>
        proxy.sendMessage(new Message(kind, arg(aglet)));
    const addresses = (most: number): string[] => Array.from({ length: dice.between(1, most) }, this.#anyAddress);
    const shuttle = ({ holder }: Biography): string[] => {
      const other = dice.pick(this.#cluster.machines.filter((machine) => machine !== holder)).url;
      return [other, holder.url, other, holder.url].slice(0, dice.between(2, 4));
    };
    const weighted: [number, string, Errand][] = [
      [4, 'count', (proxy, aglet) => this.#count(proxy, aglet)],
      [4, 'dispatch', (proxy) => proxy.dispatch(this.#anyAddress() + (dice.chance(0.1) ? 'nowhere' : ''))],
      [6, 'shuttle', tell('tour', shuttle)],
      [2, 'tour', tell('tour', () => addresses(3))],
      [4, 'retract', (proxy, { id }, { operator }) => operator.context.retractAglet(proxy.getAddress(), id)],
      [3, 'post', tell('post', () => addresses(3).map((address) => [address, dice.pick(['inbox', 'depot'])]))],
      [1, 'mail', tell('mail', this.#anyAddress)],
      [1, 'post aglet', (proxy) => proxy.postTo({ port: 'depot', address: this.#anyAddress() })],
      [hasRoom ? 1 : 0, 'clone', (proxy) => proxy.clone()],
      [hasRoom ? 1 : 0, 'split', tell('split')],
      [1, 'sleep', (proxy) => proxy.deactivate(dice.duration(10, 20_000))],
      [1, 'nap', tell('nap', () => dice.duration(10, 20_000))],
      [1, 'dawdle', tell('dawdle', () => dice.duration(100, 30_000))],
      [1, 'dispose', dice.chance(0.5) ? (proxy) => proxy.dispose() : tell('end')],
    ];
    return weighted.flatMap(([weight, name, errand]) => Array(weight).fill([name, errand]));
  }

  async #count(proxy: AgletProxy, aglet: Biography): Promise<void> {
    const { world, custody } = this.#cluster;
    const mark = `#m${++this.#lastNumber}#`;
    const reply = await proxy.sendMessage(new Message('count', mark));
    try {
      demand(reply === mark, () => `${nick(aglet.id)} answers the message ${mark} with ${reply}.`);
      custody.acknowledge(aglet, mark);
    } catch (error) {
      world.fail(error);
    }
  }

  readonly #anyAddress = (): string => this.#cluster.world.dice.pick(this.#cluster.machines).url;
}

function collect({ runtime }: Life, holder: Machine): Promise<unknown> {
  return runtime.portService.collector.collect({ port: 'depot', address: holder.url }, { into: 'inbox' });
}
