import type { FSWatcher, Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { isForbidden, isGone, storageOf } from '../file-system.ts';
import { isPublicPath } from '../sources/public-names.ts';
import { Aliases } from './aliases.ts';
import { watchPath } from './path-watcher.ts';
import { identityOf, type Watch } from './watching.ts';

export interface Change {
  /** Its absolute path. */
  file: string;
  /** Its public paths below the root, with slashes, and those that links give it. */
  names: string[];
  /** Whether it is a folder, the root or robots.txt, so that any page may be affected. */
  isWide: boolean;
  isGone: boolean;
}

interface RootWatcherParts {
  root: string;
  robotsFile: string;
  watch: Watch;
  onChange(change: Change): Promise<void>;
  /** It has closed, since it could not watch everything. */
  onFailure(error: unknown): void;
}

/** Elsewhere Node imitates a recursive watch with one for each file, which a large site cannot afford. */
const IS_RECURSIVE = process.platform === 'darwin' || process.platform === 'win32';
/** Linux silently drops events when its queue is full. After this many at once, some may be missing. */
const FLOOD = 4096;

/** Tells what changes in a document root. It holds something for each folder and link, but nothing for a file. */
export class RootWatcher {
  readonly #parts: RootWatcherParts;
  readonly #folders = new Map<string, { identity?: string; watcher?: FSWatcher }>();
  readonly #folderLinks = new Set<string>();
  #aliases = new Aliases();
  #stopPathWatches: (() => void)[] = [];
  #realRoot = '';
  #heard = { files: new Set<string>(), events: 0, mustRestart: false };
  #work = Promise.resolve();
  #isClosed = false;

  constructor(parts: RootWatcherParts) {
    this.#parts = parts;
    this.#later(() => this.#start());
  }

  /** Resolves when all that has happened so far has been told. */
  async caughtUp(): Promise<void> {
    // Only a whole turn of the event loop is sure to have asked the system for events.
    await new Promise(setImmediate);
    await new Promise(setImmediate);
    await this.#work;
  }

  close(): void {
    this.#isClosed = true;
    this.#stop();
  }

  #later(work: () => Promise<void>): void {
    this.#work = this.#work
      .then(() => (this.#isClosed ? undefined : work()))
      .catch((error) => {
        if (this.#isClosed) return;
        this.close();
        this.#parts.onFailure(error);
      });
  }

  async #start(): Promise<void> {
    const { root, robotsFile, watch } = this.#parts;
    this.#stop();
    for (const target of [root, robotsFile]) this.#stopPathWatches.push(watchPath(target, watch, () => this.#hear()));
    this.#realRoot = await fs.realpath(root).catch(() => '');
    if (this.#realRoot === '') return;
    // Watches miss what other machines write.
    if ((await storageOf(this.#realRoot)) === 'network') throw new Error('it is on a network file system');
    await this.#addFolder(this.#realRoot);
  }

  #stop(): void {
    for (const stop of this.#stopPathWatches.splice(0)) stop();
    for (const { watcher } of this.#folders.values()) watcher?.close();
    this.#folders.clear();
    this.#folderLinks.clear();
    this.#aliases = new Aliases();
  }

  /** Without a file, anything may have changed. */
  #hear(file?: string): void {
    const heard = this.#heard;
    if (heard.events++ === 0) this.#later(() => new Promise(setImmediate).then(() => this.#tell()));
    if (file === undefined || heard.events > FLOOD) heard.mustRestart = true;
    else heard.files.add(file);
  }

  async #tell(): Promise<void> {
    const { files, mustRestart } = this.#heard;
    const { root, onChange } = this.#parts;
    this.#heard = { files: new Set(), events: 0, mustRestart: false };
    if (this.#isClosed) return;
    if (mustRestart) {
      await this.#start();
      return onChange({ file: root, names: [], isWide: true, isGone: this.#realRoot === '' });
    }
    const changes = await Promise.all([...files].map((file) => this.#examine(file)));
    if (changes.some(({ isWide }) => isWide)) await this.#aliases.refresh();
    for (const change of changes) await onChange(change);
  }

  async #examine(file: string): Promise<Change> {
    const stats = await fs.lstat(file).catch(() => undefined);
    const isWide = this.#isPublic(file) && (await this.#follow(file, stats));
    const names = this.#aliases.namesOf(file).filter((name) => this.#isPublic(name));
    return { file, names: names.map((name) => this.#stepsOf(name).join('/')), isWide, isGone: stats === undefined };
  }

  /** Keeps the watches and links up with an entry. Tells whether it is or was a folder, or a link to one. */
  async #follow(file: string, stats: Stats | undefined): Promise<boolean> {
    const folder = this.#folders.get(file);
    if (stats && folder?.identity !== undefined && folder.identity === identityOf(stats)) return false;
    const wasWide = this.#folderLinks.delete(file) || folder !== undefined;
    if (folder) this.#dropFolder(file);
    this.#aliases.delete(file);
    if (stats?.isDirectory()) await this.#addFolder(file);
    else if (stats?.isSymbolicLink()) await this.#addLink(file);
    return wasWide || this.#folders.has(file) || this.#folderLinks.has(file);
  }

  async #addFolder(folder: string): Promise<void> {
    try {
      const identity = identityOf(await fs.lstat(folder));
      if (this.#isClosed) return;
      this.#folders.get(folder)?.watcher?.close();
      // Watched before it is listed, so that no entry falls in between.
      this.#folders.set(folder, { identity, watcher: this.#watchFolder(folder) });
      for (const entry of await fs.readdir(folder, { withFileTypes: true })) {
        if (entry.isFile()) continue;
        const file = path.join(folder, entry.name);
        if (!this.#isPublic(file)) continue;
        if (entry.isDirectory()) await this.#addFolder(file);
        else if (entry.isSymbolicLink()) await this.#addLink(file);
      }
    } catch (error) {
      // A folder that cannot even be entered has no pages. Its parent tells when that changes.
      const isShut = isForbidden(error) && (await fs.access(folder, fs.constants.X_OK).then(() => false, isForbidden));
      if (!isGone(error) && !isShut) throw error;
    }
  }

  #watchFolder(folder: string): FSWatcher | undefined {
    if (IS_RECURSIVE && folder !== this.#realRoot) return undefined;
    return this.#parts
      .watch(folder, { persistent: false, recursive: IS_RECURSIVE }, (_event, name) =>
        this.#hear(name === null ? undefined : path.join(folder, name)),
      )
      .on('error', () => this.#hear());
  }

  #dropFolder(folder: string): void {
    for (const [other, { watcher }] of this.#folders) {
      if (other !== folder && !other.startsWith(folder + path.sep)) continue;
      watcher?.close();
      this.#folders.delete(other);
    }
  }

  async #addLink(link: string): Promise<void> {
    await this.#aliases.add(link);
    if ((await fs.stat(link).catch(() => undefined))?.isDirectory()) this.#folderLinks.add(link);
  }

  #isPublic(file: string): boolean {
    return isPublicPath(this.#stepsOf(file));
  }

  #stepsOf(file: string): string[] {
    return path.relative(this.#realRoot, file).split(path.sep);
  }
}
