import fs from 'node:fs';
import { builtFile } from '../../common/package-files.ts';

/** The files of guest/globals/scripts/ that a realm loads on first use, so that they do not slow its start. */
export const SCRIPT_NAMES = ['abort', 'intl', 'polyfills', 'web'] as const;
export type ScriptName = (typeof SCRIPT_NAMES)[number];

export const scriptFile = (name: ScriptName): string => builtFile(`aglets-${name}.js`);

const texts: Partial<Record<ScriptName, string>> = {};

export function readScript(name: ScriptName): string {
  if (!SCRIPT_NAMES.includes(name)) throw new TypeError('There is no such script.');
  texts[name] ??= fs.readFileSync(scriptFile(name), 'utf8');
  return texts[name];
}
