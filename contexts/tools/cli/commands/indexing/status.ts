import type { Command } from 'commander';
import { controlIndexer } from '../../../control/control-client.ts';
import { printJson } from '../../../terminal/terminal.ts';
import { addCommand, type CommonOptions, folderOf, httpUrl } from '../../options.ts';
import { printStatus } from '../../reports/site-status.ts';

export function addCommands(program: Command): void {
  addCommand(program, 'status', 'show how fresh each site is, or why a page is not indexed')
    .argument('[url]', 'a site or a page (default: all sites)', httpUrl)
    .action(async (url: string | undefined, options: CommonOptions) => {
      const sites = await controlIndexer(folderOf(options), 'status', { url });
      if (options.json) printJson(sites);
      else printStatus(sites);
    });
}
