import { setImmediate as nextTurn } from 'node:timers/promises';
import v8 from 'node:v8';
import vm from 'node:vm';

/**
 * The SQLite binding cannot finalize a statement, so a closed connection keeps its files open until its statements
 * are collected. Call this before moving or removing such files, or their folder, which Windows would refuse.
 */
export async function releaseClosedDatabases(): Promise<void> {
  v8.setFlagsFromString('--expose-gc');
  const collectGarbage: () => void = vm.runInNewContext('gc');
  // Or every realm made from now on would have `gc` too.
  v8.setFlagsFromString('--no-expose-gc');
  collectGarbage();
  // Native objects are destroyed in a later turn.
  await nextTurn();
}
