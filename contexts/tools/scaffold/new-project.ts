import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../lib/error-record.ts';
import { builtFile, packageFile } from '../../common/package-files.ts';
import { projectFiles } from './project-files.ts';

const NAME = /^[a-z][a-z\d]*([-_][a-z\d]+)*$/i;
const MAX_NAME_LENGTH = 64;
/** A project named `aglets` would import itself. The others mean something to npm or to Windows. */
const RESERVED = /^(aglets|node_modules|con|prn|aux|nul|com\d|lpt\d)$/i;

/** It will name a folder, a file, a package and a class. */
export function checkProjectName(name: string): string {
  if (!NAME.test(name) || name.length > MAX_NAME_LENGTH) {
    throw new Error(
      `A name is up to ${MAX_NAME_LENGTH} letters (a to z) and digits, begins with a letter, and may have "-" or "_" ` +
        'between words, as in price-finder. Its folder is made in the current one.',
    );
  }
  if (RESERVED.test(name)) throw new Error(`That name is reserved. Choose another, such as my-${name}.`);
  return name;
}

/** Make the project in a new folder of that name. If that fails, nothing is left behind. */
export function createProject(name: string): { folder: string; files: string[] } {
  const folder = path.resolve(checkProjectName(name));
  const files = projectFiles(name);
  try {
    fs.mkdirSync(folder);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw cannotMake(folder, error);
    throw new Error(`${folder} exists already, and was left as it is. Choose another name.`);
  }
  try {
    for (const [file, text] of Object.entries(files)) {
      fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
      fs.writeFileSync(path.join(folder, file), text);
    }
    linkThisInstallation(path.join(folder, 'node_modules'));
  } catch (error) {
    fs.rmSync(folder, { recursive: true, force: true });
    throw cannotMake(folder, error);
  }
  return { folder, files: Object.keys(files) };
}

/** What `npm install` would do for `aglets`, so that the editor and `npm start` work before it. */
function linkThisInstallation(modules: string): void {
  const command = builtFile('contexts/tools/cli/main.js');
  const bin = path.join(modules, '.bin', 'aglets');
  fs.mkdirSync(path.dirname(bin), { recursive: true });
  fs.symlinkSync(packageFile('.'), path.join(modules, 'aglets'), 'junction');
  if (process.platform === 'win32') fs.writeFileSync(`${bin}.cmd`, `@node "${command}" %*\r\n`);
  else fs.symlinkSync(path.join('..', 'aglets', path.relative(packageFile('.'), command)), bin);
}

function cannotMake(folder: string, cause: unknown): Error {
  return new Error(`Cannot make ${folder}: ${messageOf(cause)}. Try in a folder of your own.`, { cause });
}
