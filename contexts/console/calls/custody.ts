import type { OutboxEntry } from '../../runtime/posts/desk.ts';
import type { TransferInDoubt } from '../../runtime/recovery/transfers.ts';
import type { PortCommands, PortsReport } from '../../server/control/port-commands.ts';
import type { RecoveryCommands } from '../../server/control/recovery-commands.ts';
import type { PortEntry } from '../../store/tables/port-table.ts';
import type { Paged, PageRequest } from '../protocol.ts';
import { pageOf } from '../server/paging.ts';
import { type ConsoleParts, pickCommands } from '../server/parts.ts';

const COMMANDS = [
  'openPort',
  'closePort',
  'discardFromPort',
  'retryPosts',
  'releasePosts',
  'heldPosts',
  'discardPosts',
  'settle',
] as const;

type Commands = PortCommands & RecoveryCommands;

/** About what the server holds for others: ports, the outbox, and transfers in doubt. */
export type CustodyCalls = Pick<Commands, (typeof COMMANDS)[number]> & {
  ports(args: PageRequest): Promise<Paged<PortsReport['ports'][number]> & Pick<PortsReport, 'following'>>;
  port(args: PageRequest & { port: string }): Promise<Paged<PortEntry> & { port?: PortsReport['ports'][number] }>;
  outbox(args: PageRequest): Promise<Paged<OutboxEntry>>;
  transfers(args: PageRequest): Promise<Paged<TransferInDoubt>>;
};

export function custodyCalls(parts: ConsoleParts): CustodyCalls {
  const commands = parts.commands as Commands;
  return {
    ...pickCommands(commands, COMMANDS),
    async ports(page) {
      const { ports, following } = await commands.ports({});
      return { ...pageOf(ports, page, ({ name, state }) => `${name} ${state}`), following };
    },
    async port({ port, ...page }) {
      const listing = (await commands.ports({})).ports.find(({ name }) => name === port);
      const entries = listing ? await commands.showPort({ port }) : [];
      return { ...pageOf(entries, page, ({ aglet, sender, owner }) => `${aglet ?? sender} ${owner}`), port: listing };
    },
    outbox: async (page) =>
      pageOf(await commands.outbox({}), page, (entry) =>
        [entry.port, entry.address, entry.aglet, entry.owner, entry.site, entry.state, entry.reason].join(' '),
      ),
    transfers: async (page) =>
      pageOf(
        await commands.transfers({}),
        page,
        ({ id, className, destination }) => `${id} ${className} ${destination}`,
      ),
  };
}
