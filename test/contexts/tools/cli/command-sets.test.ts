import { expect } from 'chai';
import { Command } from 'commander';
import { addAllCommands, addCommandsFor, COMMAND_SETS } from '../../../../contexts/tools/cli/command-sets.ts';

const SETS = Object.values(COMMAND_SETS).flat();
const namesIn = ({ commands }: Command) => commands.map((command) => command.name());
const allUnder = ({ commands }: Command): Command[] => commands.flatMap((each) => [each, ...allUnder(each)]);

describe('The sets of commands', () => {
  it('name the commands that their modules add, and add no others', async () => {
    for (const { names } of SETS) {
      const program = new Command();
      await addCommandsFor(program, names[0]);
      expect(namesIn(program)).to.deep.equal(names);
    }
  });

  it('leave the help and a mistyped name to all of them together', async () => {
    const program = new Command();
    for (const name of [undefined, '--help', 'help', 'serach'])
      expect(await addCommandsFor(program, name)).to.equal(false);
    await addAllCommands(program);
    expect(namesIn(program)).to.deep.equal(SETS.flatMap(({ names }) => names));
  });

  it('give every command and group --data and --json', async () => {
    const program = new Command();
    await addAllCommands(program);
    for (const command of allUnder(program))
      expect(
        command.options.map(({ long }) => long),
        command.name(),
      ).to.include.members(['--data', '--json']);
  });
});
