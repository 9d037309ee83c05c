import fs from 'node:fs';
import path from 'node:path';
import { sizeLimitOf } from '../../basics/document-kinds.ts';
import { codeOf, isGone } from '../../basics/file-system.ts';
import { ROBOTS_SIZE_LIMIT, SITEMAP_SIZE_LIMIT } from '../../basics/limits.ts';
import { withoutDoubledSlashes, withoutQuery } from '../../basics/page-url.ts';
import { reasonOf, SiteError, tooLarge, unreadableRobots } from '../../basics/site-error.ts';
import type { Answer, PageSource, SiteLocation, Unopened, Wanted } from '../page-source.ts';
import { documentKindOf, hidesSeparator, isHtmlName, isPublicPath, isServerSideSource } from '../public-names.ts';
import { ClosedFolders } from './closed-folders.ts';
import { fileBehind } from './file-lookup.ts';
import { readWhole } from './half-written.ts';

/** The coarsest timestamps that file systems keep. A second edit within one tick can leave `stat` as it was. */
export const TIMESTAMP_TICK_MS = 2000;
/** How many symbolic links to folders one URL may pass through. */
export const FOLDER_LINK_LIMIT = 3;
const MISSING: Answer = { status: 'missing' };
const CLOSED: Answer = { status: 'private', reason: '.htaccess closes its folder' };
const UNCHANGED: Answer = { status: 'unchanged' };

interface Folder {
  realPath: string;
  inode: bigint;
}

interface PublicFile {
  /** Its real path. */
  file: string;
  /** As the URL has it, which is another for a symbolic link. */
  name: string;
  stats: fs.BigIntStats;
}

interface RootOptions {
  /** If false, every file stays closed. Default: true. */
  opensPages?: boolean;
  /** Default: `Date.now`. */
  now?: () => number;
}

/** A site's files, answered for as a plain static web server would. It blocks, so pages are opened in a worker thread. */
export class DocumentRoot implements PageSource {
  readonly needsClearance?: boolean;
  readonly #site: SiteLocation;
  readonly #closedFolders?: ClosedFolders;
  readonly #root: Folder;
  /** Those that are known to be reached through no link. */
  readonly #realFolders = new Set<string>();
  readonly #opensPages: boolean;
  readonly #now: () => number;

  constructor(site: SiteLocation, { opensPages = true, now = Date.now }: RootOptions = {}) {
    this.#site = site;
    this.#opensPages = opensPages;
    this.#now = now;
    this.#root = findRoot(site.root, site.url);
    this.needsClearance = site.needsClearance;
    if (!site.isWhollyPublic) this.#closedFolders = new ClosedFolders(site.url, this.#root.realPath);
  }

  isCurrent(): boolean {
    const { realPath, inode } = findRoot(this.#site.root, this.#site.url);
    return realPath === this.#root.realPath && inode === this.#root.inode;
  }

  async fetchRobots(): Promise<Uint8Array> {
    const { realPath } = findRoot(this.#site.robotsRoot, this.#site.url);
    try {
      // It is obeyed even when it is a link to outside the root: to pass over it would allow everything.
      return readStart(path.join(realPath, 'robots.txt'), ROBOTS_SIZE_LIMIT + 1);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return new Uint8Array();
      throw unreadableRobots(this.#site.url, error);
    }
  }

  async fetch(url: string, wanted: Wanted): Promise<Answer | Unopened> {
    const { url: site, root, robotsRoot } = this.#site;
    // Like robots.txt, a sitemap may lie in the folder of the origin's top, if that is hosted here too.
    if (wanted.kind === 'sitemap' && !url.startsWith(site) && robotsRoot !== root) {
      const top = { ...this.#site, url: new URL('/', site).href, root: robotsRoot };
      return new DocumentRoot(top, { opensPages: this.#opensPages, now: this.#now }).fetch(url, wanted);
    }
    try {
      if (this.#closedFolders?.holds(url)) return CLOSED;
      const guards = (this.needsClearance && this.#closedFolders?.markOf(url)) || '';
      if (wanted.validator && this.#isUntouched(url, wanted.validator, guards)) return UNCHANGED;
      return await readWhole(root, () => this.#answer(new URL(url), wanted, guards));
    } catch (error) {
      if (isGone(error)) return MISSING;
      throw error;
    }
  }

  /** For a web server of our own: the file behind a URL, by the same rules as for a page. */
  fileAt(url: string): PublicFile | Answer {
    try {
      return this.#closedFolders?.holds(url) ? CLOSED : this.#find(new URL(url));
    } catch (error) {
      if (isGone(error)) return MISSING;
      throw error;
    }
  }

  /** A short cut for most URLs of a survey: no link is on the way to the file that was vetted, and it is as it was. */
  #isUntouched(url: string, validator: string, guards: string): boolean {
    const address = withoutQuery(url);
    const name = decodeURIComponent(address.slice(this.#site.url.length));
    const file = `${this.#root.realPath}/${name}${address.endsWith('/') ? 'index.html' : ''}`;
    if (!validator.endsWith(file) || this.#isExcluded(path.basename(file))) return false;
    const folder = file.slice(0, file.lastIndexOf('/'));
    if (!this.#realFolders.has(folder) && fs.realpathSync.native(folder) !== folder) return false;
    this.#realFolders.add(folder);
    return validator === guards + validatorOf(file, fs.lstatSync(file, { bigint: true }));
  }

  #find({ origin, pathname, search }: URL): PublicFile | Answer {
    const address = origin + pathname;
    if (!address.startsWith(this.#site.url)) return MISSING;
    const relative = address.slice(this.#site.url.length);
    const tidy = withoutDoubledSlashes(this.#site.url, address);
    if (tidy !== address) return { status: 'moved', location: tidy + search };

    const isIndex = address.endsWith('/');
    const spelt = decodeNames(relative);
    const names = spelt && fileBehind(this.#root.realPath, spelt);
    const file = names && this.#locate(names);
    if (!names || !file) return MISSING;

    const stats = fs.lstatSync(file, { bigint: true });
    if (stats.isDirectory() && !isIndex) return { status: 'moved', location: `${address}/${search}` };
    const name = names.at(-1) ?? '';
    if (!stats.isFile() || isServerSideSource(name) || isServerSideSource(file)) return MISSING;
    return { file, name, stats };
  }

  #answer(url: URL, wanted: Wanted, guards: string): Answer | Unopened {
    const now = this.#now();
    const found = this.#find(url);
    if ('status' in found) return found;
    const { file, name, stats } = found;
    const kind = wanted.kind === 'page' ? documentKindOf(name) : undefined;
    if (wanted.kind === 'page' && !kind && !isHtmlName(name)) return { status: 'not-html' };
    if (kind && this.#isExcluded(name)) return { status: 'excluded', kind };

    const validator = guards + validatorOf(file, stats);
    if (validator === wanted.validator) return UNCHANGED;
    const limit = wanted.kind === 'page' ? sizeLimitOf(kind) : SITEMAP_SIZE_LIMIT;
    if (stats.size > limit) throw tooLarge(limit);
    if (!this.#opensPages || wanted.staysClosed) return { status: 'unopened' };
    const bytes = readStart(file, limit, stats.ino);
    const isSettled =
      now - Math.max(Number(stats.mtimeMs), Number(stats.ctimeMs)) > (this.#site.timestampTickMs ?? TIMESTAMP_TICK_MS);
    const labels = kind && { labels: { kind, noindex: false, nofollow: false } };
    return {
      status: 'found',
      bytes,
      validator: isSettled ? validator : undefined,
      ...labels,
      ...(guards && { guards }),
    };
  }

  #isExcluded(name: string): boolean {
    return this.#site.excludeKinds?.some((kind) => kind === documentKindOf(name)) ?? false;
  }

  /** The real path behind these names, if both they and it are public. */
  #locate(names: string[]): string | undefined {
    if (!isPublicPath(names)) return undefined;
    const spelt = path.join(this.#root.realPath, ...names);
    const real = fs.realpathSync.native(spelt);
    if (real === spelt) return real;
    // A path outside the root starts with `..`, which is as private as any dot file, or is on another drive.
    const relative = path.relative(this.#root.realPath, real);
    if (path.isAbsolute(relative) || !isPublicPath(relative.split(path.sep))) return undefined;
    return this.#goesInCircles(names.slice(0, -1)) ? undefined : real;
  }

  /** Coming back to a folder once is ordinary (`en -> .`). More than that, and relative links would never run out. */
  #goesInCircles(folderNames: string[]): boolean {
    let folder = this.#root.realPath;
    const passed = new Set([folder]);
    let links = 0;
    for (const name of folderNames) {
      const spelt = path.join(folder, name);
      folder = fs.realpathSync.native(spelt);
      if (folder !== spelt) links++;
      passed.add(folder);
    }
    const returns = folderNames.length + 1 - passed.size;
    return returns > 1 || links > FOLDER_LINK_LIMIT;
  }
}

function validatorOf(file: string, { size, mtimeNs, ctimeNs, ino }: fs.BigIntStats): string {
  return `${size} ${mtimeNs} ${ctimeNs} ${ino} ${file}`;
}

function findRoot(root: string, site: string): Folder {
  try {
    const realPath = fs.realpathSync.native(root);
    const stats = fs.statSync(realPath, { bigint: true });
    if (stats.isDirectory()) return { realPath, inode: stats.ino };
  } catch (error) {
    if (!isGone(error)) {
      throw new SiteError(`The document root of ${site} is out of reach: ${reasonOf(error)}.`);
    }
  }
  throw new SiteError(`The document root of ${site} is missing on its host. Try again when it is back.`);
}

/** Undefined for a path that no file has: one with a broken escape, or with a separator hidden in an escape. */
function decodeNames(urlPath: string): string[] | undefined {
  try {
    const names = urlPath.split('/').map(decodeURIComponent);
    return names.some(hidesSeparator) ? undefined : names;
  } catch {
    return undefined;
  }
}

/** Up to `limit` bytes of a regular file. `inode` makes sure that the file opened is the one that was vetted. */
function readStart(file: string, limit: number, inode?: bigint): Uint8Array {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const stats = fs.fstatSync(descriptor, { bigint: true });
    if (!stats.isFile()) throw new SiteError('it is not a regular file');
    if (inode !== undefined && stats.ino !== inode) throw new SiteError('it was replaced while being read');
    const bytes = Buffer.allocUnsafe(Math.min(Number(stats.size), limit));
    let length = 0;
    while (length < bytes.length) {
      const count = fs.readSync(descriptor, bytes, length, bytes.length - length, length);
      if (count === 0) break;
      length += count;
    }
    return bytes.subarray(0, length);
  } finally {
    fs.closeSync(descriptor);
  }
}
