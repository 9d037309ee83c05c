import fs from 'node:fs';
import path from 'node:path';
import { isForbidden, isGone } from '../basics/file-system.ts';
import { eventQueue } from './event-queue.ts';
import { identityOf, type Watch } from './folder-identity.ts';

const LINK_LIMIT = 40;
/** For a step in a folder that may be passed through but not read, and so not watched. */
const POLL_MS = 500;

type EntryListener = Record<'onChange' | 'onError', () => void>;

interface SharedFolder {
  byName: Map<string, Set<EntryListener>>;
  stop(): void;
}

let sharedFolders = new WeakMap<Watch, Map<string, SharedFolder>>();
// The end of a folder may be among the events that were lost.
eventQueue.onOverflow(() => {
  sharedFolders = new WeakMap();
});

/**
 * Calls `onChange` when `target` may have come to mean something else: a folder or a link on the way to it was
 * replaced, removed or made, or it is a file and was written. Watch it anew then. Returns how to stop.
 */
export function watchPath(target: string, watch: Watch, onChange: () => void): () => void {
  const stops: (() => void)[] = [];
  const stop = (): void => {
    for (const stopOne of stops.splice(0)) stopOne();
  };
  try {
    // Each step is watched before it is taken, so that no change falls in between.
    for (const step of stepsTo(target)) stops.push(watchStep(step, watch, onChange));
  } catch (error) {
    if (isGone(error) || isForbidden(error)) return stop;
    stop();
    throw error;
  }
  return stop;
}

/** The entries that the system passes to resolve a path. It throws after one that is missing. */
function* stepsTo(target: string): Generator<string> {
  let folder = path.parse(target).root;
  const names = target.slice(folder.length).split(path.sep);
  for (let links = 0; names.length > 0 && links < LINK_LIMIT; ) {
    const step = path.join(folder, names.shift() as string);
    yield step;
    if (fs.lstatSync(step).isSymbolicLink()) {
      const text = fs.readlinkSync(step);
      const { root } = path.parse(text);
      names.unshift(...text.slice(root.length).split(path.sep));
      folder = root || folder;
      links++;
    } else folder = step;
  }
}

function watchStep(step: string, watch: Watch, onChange: () => void): () => void {
  const known = folderIdentity(step);
  const check = (): void => {
    if (known === undefined || known !== folderIdentity(step)) onChange();
  };
  try {
    return watchEntry(step, watch, { onChange: check, onError: onChange });
  } catch (error) {
    if (!isForbidden(error)) throw error;
    // A missing file is reported once at the start, with no inode before or after.
    const compare = (now: fs.Stats, before: fs.Stats): void => void (now.ino + before.ino > 0 && check());
    fs.watchFile(step, { persistent: false, interval: POLL_MS }, compare);
    return () => fs.unwatchFile(step, compare);
  }
}

/** Sites share the folders above their roots, and an event in one of those must not cost a call for each site. */
function watchEntry(step: string, watch: Watch, listener: EntryListener): () => void {
  const [folder, name] = [path.dirname(step), path.basename(step)];
  const folders = sharedFolders.get(watch) ?? new Map<string, SharedFolder>();
  sharedFolders.set(watch, folders);
  const stats = fs.statSync(folder);
  const key = [stats.ino, stats.birthtimeMs, folder].join(' ');
  const byName = folders.get(key)?.byName ?? new Map<string, Set<EntryListener>>();
  const all = (): EntryListener[] => [...byName.values()].flatMap((listeners) => [...listeners]);
  const forget = (): void => void (folders.get(key)?.byName === byName && folders.delete(key));
  const stop =
    folders.get(key)?.stop ??
    eventQueue.watch(watch, {
      folder,
      onChange(changed) {
        // This is also how the folder's own end is told, and its successor may get the same inode.
        if (changed === null || changed === path.basename(folder)) forget();
        for (const { onChange } of changed === null ? all() : [...(byName.get(changed) ?? [])]) onChange();
      },
      onError() {
        forget();
        for (const { onError } of all()) onError();
      },
    });
  folders.set(key, { byName, stop });
  const listeners = byName.get(name) ?? new Set();
  byName.set(name, listeners.add(listener));
  return () => {
    if (listeners.delete(listener) && listeners.size === 0) byName.delete(name);
    if (byName.size > 0) return;
    forget();
    stop();
  };
}

function folderIdentity(step: string): string | undefined {
  try {
    const stats = fs.lstatSync(step);
    return stats.isDirectory() ? identityOf(stats) : undefined;
  } catch {
    return undefined;
  }
}
