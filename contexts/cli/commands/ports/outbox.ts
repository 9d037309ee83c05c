import { Argument, type Command } from 'commander';
import { counted } from '../../../common/figures.ts';
import type { OutboxEntry } from '../../../runtime/posts/desk.ts';
import { control } from '../../control-client.ts';
import { addCommand, type CommonOptions, folderOf, report } from '../../options.ts';
import { withIsoTime } from '../../reports/times.ts';
import { print, printJson, printTable } from '../../terminal.ts';
import { entryNumbers, placeOf } from './posting.ts';

interface OutboxOptions extends CommonOptions {
  setAside?: boolean;
  force?: boolean;
}

export function addCommands(program: Command): void {
  addCommand(program, 'outbox', 'list the posts that have not reached their ports; retry or discard them')
    .addArgument(new Argument('[action]', 'what to do with them').choices(['retry', 'discard']))
    .argument('[number...]', 'as the list gives them', entryNumbers)
    .option('--set-aside', 'all that have been set aside')
    .option('--force', 'with retry: send a post on though a server that its port has left may have it')
    .action(async (action: string | undefined, numbers: number[], options: OutboxOptions, command: Command) => {
      if (!action) return list(options);
      if (numbers.length > 0 === Boolean(options.setAside)) command.error('error: give either numbers or --set-aside');
      const seqs = options.setAside ? (await entriesOf(options)).map(({ seq }) => seq) : numbers;
      const entries = counted(seqs.length, 'entry', 'entries');
      if (action === 'retry') {
        await control(folderOf(options), 'retryPosts', { seqs, isForced: options.force });
        report(options, { retried: seqs }, `Offering ${entries} again.`);
      } else {
        await control(folderOf(options), 'discardPosts', { seqs });
        report(options, { discarded: seqs }, `Discarded ${entries}.`);
      }
    });
}

async function entriesOf(options: OutboxOptions): Promise<OutboxEntry[]> {
  const entries = await control(folderOf(options), 'outbox', {});
  return entries.filter(({ state }) => !options.setAside || state === 'set-aside');
}

async function list(options: OutboxOptions): Promise<void> {
  const entries = await entriesOf(options);
  if (options.json) return printJson(entries.map((entry) => withIsoTime(entry, 'postedAt')));
  if (entries.length === 0) return print(options.setAside ? 'Nothing is set aside.' : 'The outbox is empty.');
  const rows = entries.map((entry) => [
    String(entry.seq),
    entry.aglet ? `aglet ${entry.aglet}` : `post of ${entry.size} bytes`,
    entry.port,
    placeOf(entry),
    new Date(entry.postedAt).toISOString(),
    entry.state,
    entry.reason ?? '',
  ]);
  printTable([['NUMBER', 'WHAT', 'PORT', 'AT', 'POSTED', 'STATE', 'REASON'], ...rows]);
}
