import type { ScriptNeeds } from '../install.ts';
import { cryptoOver } from './crypto.ts';
import { textGlobals } from './text-globals.ts';
import { urlGlobals } from './url-globals.ts';

export default ({ compute, randomHex }: ScriptNeeds) => ({
  ...urlGlobals(compute),
  ...textGlobals(compute),
  crypto: cryptoOver(randomHex),
});
