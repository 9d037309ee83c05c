import { Command, Help } from 'commander';
import { addAllCommands, commandsByTopic } from '../../../contexts/tools/cli/topics.ts';
import { code, fromHelp, link, table } from './markdown.ts';

const OPENING = `# The \`aglets\` command

In a clone, run it as \`npx aglets\`. \`aglets COMMAND --help\` shows what this page says of that command.

Every command takes these options, anywhere after its name:

| Option | Meaning |
| --- | --- |
| \`--data <dir>\` | The server's data folder. The default is \`$AGLETS_DATA\`, or else \`./.aglets\`. \`demo\`, \`new\`, \`run\` and \`draw\` use none |
| \`--json\` | Print one JSON value on standard output; \`run\` and \`--follow\` print one a line. Points in time are ISO 8601 text |

Progress and errors always go to standard error. The exit status is 0 when the command is done, 1 when it failed, and 2
for wrong usage. A duration is \`500ms\`, \`90s\`, \`5m\`, \`2h\`, \`7d\` or plain milliseconds.

Most commands act on the server that is running on the data folder, and say how to start one if there is none. \`id\`,
\`trust\`, \`untrust\`, \`forget\`, \`config\`, \`dry-run\` and \`backup\` also work without one.`;

const COMMON_OPTIONS = ['--data', '--json'];
const help = new Help();

export async function commandsPage(): Promise<string> {
  const program = new Command();
  await addAllCommands(program);
  const topics = commandsByTopic(program);
  const linkTo = (command: Command): string => link(command.name(), `aglets ${command.name()}`);
  const contents = topics.map(([topic, commands]) => [topic, commands.map(linkTo).join(', ')]);
  const sections = topics.flatMap(([topic, commands]) => [
    `## ${topic}`,
    ...commands.flatMap((command) => sectionsOf(command, 'aglets')),
  ]);
  return [OPENING, table(['Topic', 'Commands'], contents), ...sections].join('\n\n');
}

function sectionsOf(command: Command, before: string): string[] {
  const name = `${before} ${command.name()}`;
  const [summary = '', ...details] = command.description().split('\n\n');
  const usage = `${name} ${command.usage().replace('[options]', '').trim()}`.trim();
  const rows = [
    ...command.registeredArguments.map((each) => [code(each.name()), fromHelp(help.argumentDescription(each))]),
    ...command.options
      .filter(({ long = '' }) => !COMMON_OPTIONS.includes(long))
      .map((option) => [
        code(option.flags),
        fromHelp(help.optionDescription(option)) +
          (option.mandatory ? '; required' : '') +
          ('isRepeatable' in (option.parseArg ?? {}) && !option.description.includes('repeated')
            ? '; may be repeated'
            : ''),
      ]),
  ];
  return [
    `### ${name}`,
    `${code(usage)}: ${summary}.`,
    ...details,
    ...(rows.length > 0 ? [table(['Argument or option', 'Meaning'], rows)] : []),
    ...command.commands.flatMap((each) => sectionsOf(each, name)),
  ];
}
