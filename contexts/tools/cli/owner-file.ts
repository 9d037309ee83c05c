import fs from 'node:fs';
import { Identity, type OwnerKeys, ownerKeysIn, withOwnServerKey } from '../../../atp/identity/identity.ts';
import { readInput } from './input-file.ts';

// The file that carries an owner's key from one of its servers to another.

const FORMAT = 'aglets owner key 1';

const REASONS: Record<string, string> = {
  EEXIST: 'it exists already, and is left as it is',
  ENOENT: 'there is no such folder',
  EACCES: 'you may not write there',
};

export function writeOwnerFile(file: string, keys: OwnerKeys): void {
  const text = `${JSON.stringify({ format: FORMAT, ...ownerKeysIn(keys) }, null, 2)}\n`;
  try {
    fs.writeFileSync(file, text, { flag: 'wx', mode: 0o600, flush: true });
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    throw new Error(`Cannot write ${file}: ${REASONS[code] ?? message}. Name another file.`, { cause });
  }
}

export async function readOwnerFile(file: string): Promise<OwnerKeys> {
  const keys = parse(await readInput(file));
  if (keys) return keys;
  const source = file === '-' ? 'The input' : file;
  throw new Error(`${source} is not what \`aglets key export\` writes, or is damaged. Export the key again.`);
}

/** Gives no reason, since a parser's message could quote the key. */
function parse(bytes: Uint8Array): OwnerKeys | undefined {
  try {
    const { format, ...keys } = JSON.parse(new TextDecoder().decode(bytes));
    return format === FORMAT && new Identity(withOwnServerKey(keys)) ? ownerKeysIn(keys) : undefined;
  } catch {
    return undefined;
  }
}
