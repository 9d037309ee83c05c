import { expect } from 'chai';
import { Command } from 'commander';
import { addAllCommands, addCommandsFor } from '../../../../contexts/tools/cli/topics.ts';
import { aglets } from '../../../support/command.ts';

const namesIn = ({ commands }: Command) => commands.map((command) => command.name());
const allUnder = ({ commands }: Command): Command[] => commands.flatMap((each) => [each, ...allUnder(each)]);
const describedIn = (help: string) => Array.from(help.matchAll(/^ {2}([a-z][a-z-]*) /gm), ([, name]) => name);

describe('the commands', () => {
  const all = new Command();
  let modules: Record<string, string>;
  before(async () => {
    modules = await addAllCommands(all);
  });

  it('each load their own module, and no other', async () => {
    for (const name of namesIn(all)) {
      const program = new Command();
      await addCommandsFor(program, name);
      expect(namesIn(program)).to.eql(namesIn(all).filter((other) => modules[other] === modules[name]));
    }
  });

  it('leave the help and a mistyped name to all of them together', async () => {
    for (const name of [undefined, '--help', 'help', 'serach', 'constructor'])
      expect(await addCommandsFor(new Command(), name)).to.equal(false);
    expect((await aglets('outbx')).stderr).to.include('Did you mean outbox?');
  });

  it('all take --data and --json, and so do their groups', () => {
    for (const command of allUnder(all))
      expect(
        command.options.map(({ long }) => long),
        command.name(),
      ).to.include.members(['--data', '--json']);
  });

  it('are in the help: a dozen with what they do, and the rest by topic', async () => {
    const { stdout } = await aglets('--help');
    expect(describedIn(stdout)).to.have.length(12).and.include.members(['demo', 'serve', 'watch']);
    expect(stdout).to.match(/Crawling +seed.*region.*scouts/s);
    expect(stdout.split(/[\s,]+/)).to.include.members(namesIn(all));
  });

  it('are each described, under a topic, by --help-all', async () => {
    const { stdout, status } = await aglets('--help-all');
    expect(status).to.equal(0);
    expect(stdout).to.include('Crawling:\n').and.not.include('Commands:');
    expect(describedIn(stdout)).to.have.members([...namesIn(all), 'help']);
  });

  it("keep the program's headings out of a group's help", async () => {
    expect((await aglets('region', '--help')).stdout)
      .to.include('help [command]')
      .and.not.include('Getting started');
  });
});
