import type { Stats } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import PQueue from 'p-queue';
import { isForbidden, isGone, storageOf } from '../basics/file-system.ts';
import { isPublicPath } from '../sources/public-names.ts';
import type { Touch } from './edit.ts';
import { eventQueue } from './event-queue.ts';
import { identityOf, type Watch } from './folder-identity.ts';
import { watchPath } from './path-watcher.ts';
import { SymbolicLinks } from './symbolic-links.ts';

export interface Change extends Touch {
  /** Its public paths below the root, with slashes, and those that links give it. */
  names: string[];
  /** What may be affected: the file, all below its names, or any page, as by the root or robots.txt. */
  reach: 'file' | 'folder' | 'site';
  size: number;
}

interface RootWatcherParts {
  root: string;
  robotsFile: string;
  watch: Watch;
  /** `EditReporter` (edit-reporter.ts) takes it from here. */
  onChange(change: Change): Promise<void>;
  /** It has closed, since it could not watch everything. */
  onFailure(error: unknown): void;
}

/** Elsewhere Node imitates a recursive watch with one for each file, which a large site cannot afford. */
const IS_RECURSIVE = process.platform === 'darwin' || process.platform === 'win32';
/** With more files than this to examine, starting again costs less. */
const BACKLOG_LIMIT = 4096;

/** Tells what changes in a document root. It holds something for each folder and link, but nothing for a file. */
export class RootWatcher {
  readonly #parts: RootWatcherParts;
  readonly #folders = new Map<string, { identity?: string; stop?: () => void }>();
  readonly #folderLinks = new Set<string>();
  readonly #stopHearingOfOverflows = eventQueue.onOverflow(() => this.#hear());
  #links = new SymbolicLinks();
  #stopPathWatches: (() => void)[] = [];
  #realRoot = '';
  #heard = { files: new Set<string>(), events: 0, mustRestart: false };
  readonly #turns = new PQueue({ concurrency: 1 });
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
    await this.#turns.add(() => {});
  }

  close(): void {
    this.#isClosed = true;
    this.#stopHearingOfOverflows();
    this.#stop();
  }

  #later(work: () => Promise<void>): void {
    const fail = (error: Error): void => {
      if (this.#isClosed) return;
      this.close();
      this.#parts.onFailure(error);
    };
    void this.#turns.add(() => this.#isClosed || work().catch(fail));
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
    for (const { stop } of this.#folders.values()) stop?.();
    this.#folders.clear();
    this.#folderLinks.clear();
    this.#links = new SymbolicLinks();
  }

  /** Without a file, anything may have changed. */
  #hear(file?: string): void {
    const heard = this.#heard;
    if (heard.events++ === 0) this.#later(() => new Promise(setImmediate).then(() => this.#tell()));
    if (file === undefined || heard.files.size >= BACKLOG_LIMIT) heard.mustRestart = true;
    else heard.files.add(file);
  }

  async #tell(): Promise<void> {
    const { files, mustRestart } = this.#heard;
    const { root, onChange } = this.#parts;
    this.#heard = { files: new Set(), events: 0, mustRestart: false };
    if (this.#isClosed) return;
    if (mustRestart) {
      await this.#start();
      return onChange({ file: root, area: '', names: [], reach: 'site', isGone: this.#realRoot === '', size: 0 });
    }
    const changes = await Promise.all([...files].map((file) => this.#examine(file)));
    if (changes.some(({ reach }) => reach !== 'file')) await this.#links.refresh();
    for (const change of changes) await onChange(change);
  }

  async #examine(file: string): Promise<Change> {
    const stats = await fs.lstat(file).catch(() => undefined);
    const isFolder = this.#isPublic(file) && (await this.#follow(file, stats));
    const names = this.#links.namesOf(file);
    // It may close its folder to the public, or open it.
    const isGuard = path.basename(file) === '.htaccess';
    const isLinkedInto = isFolder && names.some((name) => this.#links.leadsInto(name));
    const [top = '', ...below] = this.#stepsOf(file);
    return {
      file,
      area: below.length > 0 ? top : '',
      names: names.filter((name) => this.#isPublic(name)).map((name) => this.#stepsOf(name).join('/')),
      reach: isGuard || isLinkedInto ? 'site' : isFolder ? 'folder' : 'file',
      isGone: stats === undefined,
      isEmpty: stats?.isFile() && stats.size === 0,
      size: stats?.size ?? 0,
    };
  }

  /** Keeps the watches and links up with an entry. Tells whether it is or was a folder, or a link to one. */
  async #follow(file: string, stats: Stats | undefined): Promise<boolean> {
    const folder = this.#folders.get(file);
    if (stats && folder?.identity !== undefined && folder.identity === identityOf(stats)) return false;
    const wasFolder = this.#folderLinks.delete(file) || folder !== undefined;
    if (folder) this.#dropFolder(file);
    this.#links.delete(file);
    if (stats?.isDirectory()) await this.#addFolder(file);
    else if (stats?.isSymbolicLink()) await this.#addLink(file);
    return wasFolder || this.#folders.has(file) || this.#folderLinks.has(file);
  }

  async #addFolder(folder: string): Promise<void> {
    try {
      const identity = identityOf(await fs.lstat(folder));
      if (this.#isClosed) return;
      this.#folders.get(folder)?.stop?.();
      // Watched before it is listed, so that no entry falls in between.
      this.#folders.set(folder, { identity, stop: this.#watchFolder(folder) });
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

  #watchFolder(folder: string): (() => void) | undefined {
    if (IS_RECURSIVE && folder !== this.#realRoot) return undefined;
    return eventQueue.watch(this.#parts.watch, {
      folder,
      recursive: IS_RECURSIVE,
      onChange: (name) => this.#hear(name === null ? undefined : path.join(folder, name)),
      onError: () => this.#hear(),
    });
  }

  #dropFolder(folder: string): void {
    for (const [other, { stop }] of this.#folders) {
      if (other !== folder && !other.startsWith(folder + path.sep)) continue;
      stop?.();
      this.#folders.delete(other);
    }
  }

  async #addLink(link: string): Promise<void> {
    await this.#links.add(link);
    if ((await fs.stat(link).catch(() => undefined))?.isDirectory()) this.#folderLinks.add(link);
  }

  #isPublic(file: string): boolean {
    return isPublicPath(this.#stepsOf(file));
  }

  #stepsOf(file: string): string[] {
    return path.relative(this.#realRoot, file).split(path.sep);
  }
}
