#!/usr/bin/env node
import fs from 'node:fs';
import { Command, CommanderError, Help } from 'commander';
import { messageOf } from '../../../lib/error-record.ts';
import { checkNodeVersion } from '../../common/node-version.ts';
import { safeText, warn } from '../terminal/terminal.ts';
import { addAllCommands, addCommandsFor } from './command-sets.ts';
import { warnOfRootFiles } from './root-files.ts';

// Commands start fast because each loads the runtime, the bundler or the database only if it needs them.

const EXIT = { failed: 1, wrongUsage: 2 };

const program = new Command('aglets')
  .exitOverride()
  // Every command has options, and saying so of each leaves no room to wrap their descriptions.
  .configureHelp({ subcommandTerm: (command) => new Help().subcommandTerm(command).replace(' [options]', '') })
  .enablePositionalOptions()
  .showHelpAfterError('(add --help for how to use it)')
  .configureOutput({ outputError: (text, write) => write(safeText(text)) });

warnOfRootFiles(program);
program.commandsGroup('Getting started:').helpCommand('help [command]', "show a command's options");

// A reader such as `head` has had enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : EXIT.failed),
);
process.stderr.on('error', () => {});

try {
  checkNodeVersion();
  if (!(await addCommandsFor(program, process.argv[2]))) {
    // What is wanted is the help, the version, or the command that a mistyped name is nearest to.
    const { packageFile } = await import('../../common/package-files.ts');
    const { version, description } = JSON.parse(fs.readFileSync(packageFile('package.json'), 'utf8'));
    await addAllCommands(program.description(description).version(version));
  }
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.wrongUsage;
  else {
    warn(`error: ${messageOf(error)}`);
    process.exitCode = EXIT.failed;
  }
}
