import { expect } from 'chai';
import { Command } from 'commander';
import { addCommandsFor, COMMAND_SETS } from '../../../contexts/cli/command-sets.ts';

async function namesAddedFor(name?: string): Promise<string[]> {
  const program = new Command();
  await addCommandsFor(program, name);
  return program.commands.map((command) => command.name());
}

describe('The sets of commands', () => {
  it('name the commands that their modules add, and add no others', async () => {
    for (const { names } of COMMAND_SETS) expect(await namesAddedFor(names[0])).to.deep.equal(names);
  });

  it('are all added for the help, and for a name that is mistyped', async () => {
    const all = COMMAND_SETS.flatMap(({ names }) => names);
    for (const name of [undefined, '--help', 'help', 'serach']) expect(await namesAddedFor(name)).to.deep.equal(all);
  });
});
