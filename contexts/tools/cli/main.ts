#!/usr/bin/env node
import { runCommand } from './program.ts';

// A reader such as `head` has had enough.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : 1),
);
process.stderr.on('error', () => {});

await runCommand(process.argv.slice(2));
