import { IllegalArgumentException } from '../../../lib/exceptions.ts';
import type { PortRef, Serialized } from '../../../lib/host-link.ts';
import { serviceLink } from '../../../lib/host-link.ts';
import type { PortCalls } from '../../../lib/services/object-port.ts';
import type { CommandRun } from '../../common/control-protocol.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Collection, CollectOptions } from '../../runtime/services/ports/collector.ts';
import type { FollowedListing } from '../../runtime/services/ports/followed-ports.ts';
import type { PortChanges } from '../../runtime/services/ports/methods.ts';
import type { RegistrationReport } from '../../runtime/services/ports/name-publisher.ts';
import type { OutboxEntry } from '../../runtime/services/ports/outbox-control.ts';
import type { PortListing } from '../../runtime/services/ports/ports.ts';
import { handedOut } from '../../runtime/services/ports/post-calls.ts';
import type { Registration } from '../../runtime/store/tables/name-table.ts';
import type { PortEntry, PortRecord } from '../../runtime/store/tables/port-table.ts';

export type TakenPost = ReturnType<typeof handedOut>;

export interface PortsReport {
  ports: (PortListing & { isRegistered: boolean })[];
  following: FollowedListing[];
  /** Those that this server keeps as a repository. */
  names: Registration[];
}

export type PortCommands = {
  ports(args: object): Promise<PortsReport>;
  /** What is left out stays as it is. `addresses` are those to register the name for; none is the server's own. */
  openPort(args: {
    port: string;
    access: PortChanges;
    register?: boolean;
    addresses?: string[];
  }): Promise<{ settings: PortRecord; registrations: RegistrationReport[] }>;
  closePort(args: { port: string }): Promise<{ left: number }>;
  showPort(args: { port: string }): Promise<PortEntry[]>;
  discardFromPort(args: { port: string; ids: number[] }): Promise<void>;
  movePort(args: {
    port: string;
    from: string;
    addresses?: string[];
  }): Promise<Collection & { registrations: RegistrationReport[] }>;
  findPort(args: { port: string }): Promise<Registration>;
  forgetPort(args: { port: string }): Promise<void>;
  post(args: PortRef & { value: Serialized }): Promise<void>;
  collect(args: PortRef & CollectOptions): Promise<Collection>;
  /** Gives each post as an item. */
  takePosts(args: { port: string }, run: CommandRun): Promise<void>;
  followPort(args: PortRef & CollectOptions): Promise<void>;
  unfollowPort(args: PortRef): Promise<void>;
  outbox(args: object): Promise<OutboxEntry[]>;
  /** How many posts are held, of that owner or of all. */
  heldPosts(args: { owner?: string }): Promise<number>;
  retryPosts(args: { seqs: number[]; isForced?: boolean }): Promise<void>;
  releasePosts(args: { seqs: number[] }): Promise<void>;
  discardPosts(args: { seqs: number[] }): Promise<void>;
  /** Where a port is that is given by its name alone: wherever the repositories say, or without any, here. */
  placeOfPorts(args: object): Promise<string>;
};

/** What the `aglets` command can ask about ports and the outbox. */
export function portCommands(runtime: Runtime): PortCommands {
  const { portService, ports, operator, places } = runtime;
  const { outboxControl, collector, followed, names, namePublisher } = portService;
  const { link } = runtime.operatorContext();
  return {
    ports: async () => ({
      ports: ports.list().map((port) => ({ ...port, isRegistered: namePublisher.isRegistered(port.name) })),
      following: followed.list(),
      names: names.kept(),
    }),
    async openPort({ port, access, register, addresses }) {
      if (register) names.checkCanFind(port);
      await ports.open(operator, port, access.senders, access);
      return {
        settings: ports.get(port),
        registrations: register ? await namePublisher.register(port, addresses) : [],
      };
    },
    async closePort({ port }) {
      await ports.close(operator, port);
      return { left: ports.contents(port).length };
    },
    showPort: async ({ port }) => ports.contents(port),
    discardFromPort: ({ port, ids }) => outboxControl.discardFromPort(port, ids),
    movePort: ({ port, from, addresses }) => portService.move(port, from, addresses),
    findPort: ({ port }) => names.find(port),
    async forgetPort({ port }) {
      if (!(await names.forget(port))) throw new IllegalArgumentException(`This server knows no name "${port}".`);
    },
    post: (args) => serviceLink<PortCalls>(link).call('post', args),
    collect: ({ port, address, ...options }) => collector.collect({ port, address }, options),
    async takePosts({ port }, { item, signal }) {
      const show = async (post: Parameters<typeof handedOut>[0]): Promise<true> => {
        await item(handedOut(post));
        signal.throwIfAborted();
        return true;
      };
      while (ports.hasPosts(port) && !signal.aborted && (await ports.consume(operator, port, show)));
    },
    followPort: ({ port, address, ...options }) => followed.follow({ port, address }, options),
    async unfollowPort(ref) {
      if (await followed.unfollow(ref)) return;
      throw new IllegalArgumentException('There is no standing order for that port. `aglets ports` lists them.');
    },
    outbox: async () => outboxControl.list(),
    heldPosts: async ({ owner }) => outboxControl.countHeld(owner),
    retryPosts: ({ seqs, isForced }) => outboxControl.retry(seqs, { isForced }),
    releasePosts: ({ seqs }) => outboxControl.release(seqs),
    discardPosts: ({ seqs }) => outboxControl.discard(seqs),
    placeOfPorts: async () => (names.repositories.length > 0 ? '' : places.urlOf('')),
  };
}
