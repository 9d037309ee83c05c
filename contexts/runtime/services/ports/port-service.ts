import { AgletException, IllegalArgumentException } from '../../../../lib/exceptions.ts';
import type { PortRef } from '../../../../lib/host-link.ts';
import type { KeyTransport } from '../../core/network/key-transport.ts';
import type { Caller } from '../../core/operations/caller.ts';
import type { Lifecycle } from '../../core/operations/lifecycle.ts';
import type { Resident } from '../../core/resident/resident.ts';
import type { PortAddresses } from '../../store/tables/shared-port-table.ts';
import type { Needs } from '../needs.ts';
import { CollectResponder } from './collect-responder.ts';
import { type Collection, Collector } from './collector.ts';
import { Delivery } from './delivery.ts';
import { Failover } from './failover.ts';
import { FollowedPorts } from './followed-ports.ts';
import { Inbox } from './inbox.ts';
import { askPort, type PortRequest } from './methods.ts';
import { NamePublisher, type RegistrationReport } from './name-publisher.ts';
import { NameResolver } from './name-resolver.ts';
import { Outbox } from './outbox.ts';
import { OutboxControl } from './outbox-control.ts';
import { reachPortServer } from './port-server.ts';
import { Ports } from './ports.ts';
import { type PostedAgletParts, PostedAglets } from './posted-aglets.ts';
import { announcementOf, SharedPorts } from './shared-ports.ts';

export type PortServiceParts = Needs<
  | 'identity'
  | 'store'
  | 'transport'
  | 'clock'
  | 'limits'
  | 'places'
  | 'events'
  | 'admission'
  | 'policies'
  | 'quotas'
  | 'reach'
  | 'holds'
  | 'audit'
  | 'isStopping'
> &
  Omit<PostedAgletParts, 'inbox'> & { lifecycle: Lifecycle; keyTransport: KeyTransport };

/**
 * All that passes through object ports. This puts the parts together; docs/guide/students/ports.md says how they
 * behave.
 */
export class PortService {
  readonly ports: Ports;
  readonly inbox: Inbox;
  readonly responder: CollectResponder;
  readonly outbox: Outbox;
  readonly outboxControl: OutboxControl;
  readonly collector: Collector;
  readonly followed: FollowedPorts;
  readonly names: NameResolver;
  readonly namePublisher: NamePublisher;
  readonly #parts: PortServiceParts;
  readonly #aglets: PostedAglets;
  readonly #shared: SharedPorts;

  constructor(parts: PortServiceParts, nameServers: readonly string[] = []) {
    const { residents, lifecycle, operator } = parts;
    this.#parts = parts;
    this.ports = new Ports(parts);
    this.inbox = new Inbox(parts, this.ports);
    this.names = new NameResolver(parts, nameServers);
    this.namePublisher = new NamePublisher(parts, this.names);
    this.#aglets = new PostedAglets({ ...parts, inbox: this.inbox });
    this.#shared = new SharedPorts(parts, parts.keyTransport);
    const failover = new Failover(parts, this.#shared);
    const delivery = new Delivery(parts, this.inbox, this.names, this.#aglets, failover);
    this.outbox = new Outbox(parts, delivery, this.names, this.#shared);
    this.responder = new CollectResponder(parts, this.ports, this.#aglets, residents);
    this.collector = new Collector({
      ...parts,
      ports: this.ports,
      inbox: this.inbox,
      responder: this.responder,
      names: this.names,
    });
    this.followed = new FollowedPorts(parts, this.collector);
    this.outboxControl = new OutboxControl(parts, this.outbox, this.ports, async (id) => {
      const resident = residents.load(id);
      if (resident) await residents.using(resident, () => lifecycle.dispose(resident, operator));
    });
  }

  start(): void {
    this.outbox.start();
    this.namePublisher.start();
    this.followed.start();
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
    const { link, owner } = await reachPortServer(this.#parts, hostAddress, { isRepeatable: true });
    await (link ? askPort(link, 'ANNOUNCE', announcement) : this.heed(owner, announcement));
  }

  /** Answers ANNOUNCE. */
  async heed(owner: string, { port, ...whereabouts }: PortRequest<'ANNOUNCE'>): Promise<void> {
    await this.#shared.keep(owner, announcementOf(port, whereabouts));
    for (const queue of this.#parts.store.outbox.queues()) {
      if (queue.owner === owner && queue.port === port) this.outbox.send(queue);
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
    const { owner } = this.#parts.identity;
    const server = await reachPortServer(this.#parts, from, { isRepeatable: false });
    if (!server.link) throw new IllegalArgumentException(`${from} is this server. Give the one that has the port now.`);
    if (server.owner !== owner) {
      throw new IllegalArgumentException(`${from} has another owner. A port moves only between one owner's servers.`);
    }
    // Whatever would keep it from opening here should come to light before the old one closes.
    if (this.#parts.store.ports.get(port)?.owner !== owner) await this.ports.open({ owner }, port, []);
    const access = { maxCount: null, maxSize: null, ...(await askPort(server.link, 'MOVE', { port })) };
    await this.ports.open({ owner }, port, access.senders, { ...access, state: 'arriving' });
    const collection = await this.collector.collect({ port, address: from }, { keepsAgletsPosted: true });
    if (collection.obstacle) {
      throw new AgletException(
        `The port has not moved in full, and its senders wait. ${collection.obstacle} Try again.`,
      );
    }
    await this.ports.open({ owner }, port, access.senders, access);
    const registrations = this.names.nameServers.length > 0 ? await this.namePublisher.register(port, addresses) : [];
    return { ...collection, registrations };
  }
}
