#!/usr/bin/env node
import fs from 'node:fs';
import { Command, CommanderError, Help } from 'commander';
import { messageOf } from '../../lib/error-record.ts';
import { packageFile } from '../package-files.ts';
import { addAgletCommands } from './commands/aglets.ts';
import { addBackupCommands } from './commands/backups.ts';
import { addClusterCommands } from './commands/cluster.ts';
import { addConsentCommands } from './commands/consent.ts';
import { addConsoleCommand } from './commands/console.ts';
import { addCustodyCommands } from './commands/custody.ts';
import { addDiscoveryCommands } from './commands/discovery.ts';
import { addFeedCommands } from './commands/feeds.ts';
import { addHostingCommands } from './commands/hosting.ts';
import { addIndexingCommands } from './commands/indexing.ts';
import { addKeyCommands } from './commands/keys.ts';
import { addLogsCommand } from './commands/logs.ts';
import { addMigrateCommand } from './commands/migrate.ts';
import { addNewCommand } from './commands/new.ts';
import { addPortCommands } from './commands/ports.ts';
import { addProfileCommands } from './commands/profiles.ts';
import { addRegionCommands } from './commands/regions.ts';
import { addServerCommands } from './commands/servers.ts';
import { addStudentCommands } from './commands/student.ts';
import { addCommand, type CommonOptions } from './options.ts';
import { warnOfRootFiles } from './root-files.ts';
import { safeText, warn } from './terminal.ts';

// Commands start fast because each loads the runtime, the bundler or the database only if it needs them.

const EXIT = { failed: 1, wrongUsage: 2 };

const { version, description } = JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8'));
const program = new Command('aglets')
  .description(description)
  .version(version)
  .exitOverride()
  // Every command has options, and saying so of each leaves no room to wrap their descriptions.
  .configureHelp({ subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', '') })
  .enablePositionalOptions()
  .showHelpAfterError('(add --help for how to use it)')
  .configureOutput({ outputError: (text, write) => write(safeText(text)) });

warnOfRootFiles(program);

program.commandsGroup('Getting started:');
addCommand(program, 'demo', 'run a web host and an indexer, and watch a change travel between them')
  .argument('[dir]', 'a folder of your own pages, which is copied and not changed')
  .action(async (folder: string | undefined, options: CommonOptions) =>
    (await import('../demo/demo.ts')).runDemo(folder, options),
  );
addNewCommand(program);
addStudentCommands(program);
program.helpCommand('help [command]', "show a command's options");
addServerCommands(program);
addConsoleCommand(program);
addConsentCommands(program);
addAgletCommands(program);
addLogsCommand(program);
addPortCommands(program);
addHostingCommands(program);
addIndexingCommands(program);
addMigrateCommand(program);
addDiscoveryCommands(program);
program.commandsGroup('Steering the crawl:');
addRegionCommands(program);
addProfileCommands(program);
addFeedCommands(program);
addClusterCommands(program);
program.commandsGroup('Recovery:');
addCustodyCommands(program);
addBackupCommands(program);
addKeyCommands(program);

// A reader such as `head` has had enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : EXIT.failed),
);
process.stderr.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.wrongUsage;
  else {
    warn(`error: ${messageOf(error)}`);
    process.exitCode = EXIT.failed;
  }
}
