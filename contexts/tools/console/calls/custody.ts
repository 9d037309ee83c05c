import type { OutboxEntry } from '../../../runtime/services/ports/outbox-control.ts';
import type { TransferInDoubt } from '../../../runtime/services/recovery/transfers.ts';
import type { PortEntry } from '../../../runtime/store/tables/port-table.ts';
import type { PortCommands, PortsReport } from '../../../server/control/port-commands.ts';
import type { RecoveryCommands } from '../../../server/control/recovery-commands.ts';
import type { Paged, PageRequest } from '../protocol.ts';
import { pageOf } from '../server/paging.ts';
import { type ConsoleParts, pickCommands } from '../server/parts.ts';
import { inField, parseName } from './in-field.ts';
import { type PortForm, portFormOf, readPortForm } from './port-form.ts';

const COMMANDS = [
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
export type CustodyCalls = ReturnType<typeof custodyCalls>;

export function custodyCalls(parts: ConsoleParts) {
  const commands = parts.commands as Commands;
  return {
    ...pickCommands(commands, COMMANDS),
    async ports(page: PageRequest): Promise<Paged<PortsReport['ports'][number]> & Pick<PortsReport, 'following'>> {
      const { ports, following } = await commands.ports({});
      return { ...pageOf(ports, page, ({ name, state }) => `${name} ${state}`), following };
    },
    async port(
      args: PageRequest & { port: string },
    ): Promise<Paged<PortEntry> & { port?: PortsReport['ports'][number] }> {
      const { port, ...page } = args;
      const listing = (await commands.ports({})).ports.find(({ name }) => name === port);
      const entries = listing ? await commands.showPort({ port }) : [];
      return { ...pageOf(entries, page, ({ aglet, sender, owner }) => `${aglet ?? sender} ${owner}`), port: listing };
    },
    /** Null unless this server's owner has a port of that name. */
    async portForm({ name }: { name: string }): Promise<PortForm | null> {
      const port = parts.store.ports.get(name);
      return port?.owner === parts.runtime.operator.owner ? portFormOf(port) : null;
    },
    /** `edits` are only the fields that the user has changed. `isListed`: it was chosen from the list, not typed. */
    async savePort(args: { name: string; edits: Partial<PortForm>; isListed: boolean }): Promise<void> {
      const { name, edits, isListed } = args;
      const port = isListed ? name : inField('Name', () => parseName(name));
      if (!isListed && parts.store.ports.get(port)?.state === 'open')
        throw new Error(`Name: The port “${port}” is open already. Choose it in the list to change its settings.`);
      await commands.openPort({ port, access: readPortForm(edits) });
    },
    outbox: async (page: PageRequest): Promise<Paged<OutboxEntry>> =>
      pageOf(await commands.outbox({}), page, (entry) =>
        [entry.port, entry.address, entry.aglet, entry.owner, entry.site, entry.state, entry.reason].join(' '),
      ),
    transfers: async (page: PageRequest): Promise<Paged<TransferInDoubt>> =>
      pageOf(
        await commands.transfers({}),
        page,
        ({ id, className, destination }) => `${id} ${className} ${destination}`,
      ),
  };
}
