import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { packageFile } from '../../contexts/common/package-files.ts';
import { shellWord } from '../../contexts/common/shell-word.ts';

export const TSC = `node ${shellWord(packageFile('node_modules/typescript/bin/tsc'))}`;

/** As in a user's terminal: without what a surrounding `npm run` has added for this package. */
export const userEnvironment = {
  ...Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(npm_|INIT_CWD$|AGLETS_)/.test(key))),
  NO_COLOR: '1',
};

/** Run a command line, and give what it printed. If it fails, the error has all of its output. */
export function shell(
  command: string,
  cwd: string,
  PATH = [path.join(cwd, 'node_modules/.bin'), packageFile('node_modules/.bin'), process.env.PATH].join(path.delimiter),
) {
  return new Promise<string>((resolve, reject) =>
    exec(command, { cwd, env: { ...userEnvironment, PATH }, timeout: 300_000 }, (error, stdout, stderr) =>
      error ? reject(new Error(`\`${command}\` failed:\n${stdout}${stderr}`)) : resolve(stdout),
    ),
  );
}

/** Stands in for `npm install` in a new project, so that `npm test` needs no registry. */
export function lendTools(folder: string) {
  for (const name of ['@types', 'chai', 'tsx']) {
    fs.symlinkSync(packageFile(`node_modules/${name}`), path.join(folder, 'node_modules', name));
  }
}
