import { AgletException, IllegalArgumentException } from '../../../../lib/exceptions.ts';
import type { PortRef } from '../../../../lib/host-link.ts';
import type { Environment } from '../../core/environment.ts';
import { ask, type RequestOf } from '../../core/network/wire.ts';
import type { Caller } from '../../core/operations/caller.ts';
import type { Lifecycle } from '../../core/operations/lifecycle.ts';
import type { Resident } from '../../core/resident/resident.ts';
import type { PortAddresses } from '../../store/tables/shared-port-table.ts';
import type { Switchboard } from '../lines/switchboard.ts';
import { type Collection, Collector } from './collector.ts';
import { Counter } from './counter.ts';
import { Delivery } from './delivery.ts';
import { Desk } from './desk.ts';
import { Failover } from './failover.ts';
import { Names } from './names.ts';
import { reachOffice } from './office.ts';
import { Outbox } from './outbox.ts';
import { Ports } from './ports.ts';
import { type PostedAgletParts, PostedAglets } from './posted-aglets.ts';
import { Reception } from './reception.ts';
import { Registrar, type RegistrationReport } from './registrar.ts';
import { announcementOf, SharedPorts } from './shared-ports.ts';
import { StandingOrders } from './standing-orders.ts';

export type PostOfficeParts = Omit<PostedAgletParts, 'reception'> & { lifecycle: Lifecycle; switchboard: Switchboard };

/**
 * All that passes through object ports. This puts the parts together; docs/guide/students/ports.md says how they
 * behave.
 */
export class PostOffice {
  readonly ports: Ports;
  readonly reception: Reception;
  readonly counter: Counter;
  readonly outbox: Outbox;
  readonly desk: Desk;
  readonly collector: Collector;
  readonly orders: StandingOrders;
  readonly names: Names;
  readonly registrar: Registrar;
  readonly #environment: Environment;
  readonly #aglets: PostedAglets;
  readonly #shared: SharedPorts;

  constructor(environment: Environment, parts: PostOfficeParts, repositories: readonly string[] = []) {
    const { residents, lifecycle, operator } = parts;
    this.#environment = environment;
    this.ports = new Ports(environment);
    this.reception = new Reception(environment, this.ports);
    this.names = new Names(environment, repositories);
    this.registrar = new Registrar(environment, this.names);
    this.#aglets = new PostedAglets(environment, { ...parts, reception: this.reception });
    this.#shared = new SharedPorts(environment, parts.switchboard);
    const failover = new Failover(environment, this.#shared);
    const delivery = new Delivery(environment, this.reception, this.names, this.#aglets, failover);
    this.outbox = new Outbox(environment, delivery, this.names, this.#shared);
    this.counter = new Counter(environment, this.ports, this.#aglets, residents);
    this.collector = new Collector(environment, this);
    this.orders = new StandingOrders(environment, this.collector);
    this.desk = new Desk(environment, this.outbox, this.ports, async (id) => {
      const resident = residents.load(id);
      if (resident) await residents.using(resident, () => lifecycle.dispose(resident, operator));
    });
  }

  start(): void {
    this.outbox.start();
    this.registrar.start();
    this.orders.start();
  }

  /** Resolves once the aglet is stored in the outbox. */
  postAglet(resident: Resident, caller: Caller, ref: PortRef): Promise<void> {
    return this.#aglets.post(resident, caller, ref, this.outbox);
  }

  deposit(id: string, port: string): Promise<void> {
    return this.#aglets.deposit(id, port);
  }

  /**
   * Tell a host that this owner's port is one port at all of `addresses`, or with none that it no longer is. The host
   * then offers a post to one server after another, so they must all divert the port to one sink.
   */
  async announce(hostAddress: string, port: string, whereabouts: PortAddresses): Promise<void> {
    const announcement = announcementOf(port, whereabouts);
    const { link, owner } = await reachOffice(this.#environment, hostAddress, { isRepeatable: true });
    await (link ? ask(link, 'ANNOUNCE', announcement) : this.heed(owner, announcement));
  }

  /** Answers ANNOUNCE. */
  async heed(owner: string, { port, ...whereabouts }: RequestOf<'ANNOUNCE'>): Promise<void> {
    await this.#shared.keep(owner, announcementOf(port, whereabouts));
    for (const route of this.#environment.store.outbox.routes()) {
      if (route.owner === owner && route.port === port) this.outbox.send(route);
    }
  }

  /**
   * Take a port over from another server of the same owner. The old one stops taking posts, and hands over all that it
   * has, before the new one starts: so no sender's order is disturbed. If it is interrupted, it can be run again.
   */
  async move(
    port: string,
    from: string,
    addresses?: string[],
  ): Promise<Collection & { registrations: RegistrationReport[] }> {
    const { owner } = this.#environment.identity;
    const office = await reachOffice(this.#environment, from, { isRepeatable: false });
    if (!office.link) throw new IllegalArgumentException(`${from} is this server. Give the one that has the port now.`);
    if (office.owner !== owner) {
      throw new IllegalArgumentException(`${from} has another owner. A port moves only between one owner's servers.`);
    }
    // Whatever would keep it from opening here should come to light before the old one closes.
    if (this.#environment.store.ports.get(port)?.owner !== owner) await this.ports.open({ owner }, port, []);
    const access = { maxCount: null, maxSize: null, ...(await ask(office.link, 'MOVE', { port })) };
    await this.ports.open({ owner }, port, access.senders, { ...access, state: 'arriving' });
    const collection = await this.collector.collect({ port, address: from }, { keepsAgletsPosted: true });
    if (collection.obstacle) {
      throw new AgletException(
        `The port has not moved in full, and its senders wait. ${collection.obstacle} Try again.`,
      );
    }
    await this.ports.open({ owner }, port, access.senders, access);
    const registrations = this.names.repositories.length > 0 ? await this.registrar.register(port, addresses) : [];
    return { ...collection, registrations };
  }
}
