import type { Command } from 'commander';
import { addCommand, type CommonOptions } from '../../options.ts';

export function addCommands(program: Command): void {
  addCommand(program, 'demo', 'run a web host and an indexer, and watch a change travel between them')
    .argument('[dir]', 'a folder of your own pages, which is copied and not changed')
    .action(async (folder: string | undefined, options: CommonOptions) =>
      (await import('../../../demo/demo.ts')).runDemo(folder, options),
    );
}
