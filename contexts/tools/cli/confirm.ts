import readline from 'node:readline/promises';
import { warn } from '../terminal/terminal.ts';

/** Give the warning, and return only if the user goes along: with `--yes`, or at a prompt on a terminal. */
export async function confirm(warning: string, { yes }: { yes?: boolean }): Promise<void> {
  warn(`warning: ${warning}`);
  if (yes) return;
  if (!process.stdin.isTTY) throw new Error('Nothing was changed. To go ahead, add --yes.');
  const terminal = readline.createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it, and mean no.
    terminal.once('close', () => resolve(''));
    terminal.question('Go ahead? [y/N] ').then(resolve, () => resolve(''));
  });
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new Error('Nothing was changed.');
}
