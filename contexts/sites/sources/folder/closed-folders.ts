import fs from 'node:fs';
import path from 'node:path';
import querystring from 'node:querystring';
import { isGone } from '../../basics/file-system.ts';
import { folderOf } from '../../basics/page-url.ts';
import { reasonOf, SiteError } from '../../basics/site-error.ts';
import { markOf } from '../page-hashes.ts';
import { publicNamesIn } from '../public-names.ts';
import { type AccessRules, accessRulesIn, refusesOutsiders, rulesBelow } from './htaccess.ts';

/** What the .htaccess files down to a folder have said, and a hash of them that is empty if there are none. */
interface Guards {
  rules: AccessRules;
  mark: string;
}

const UNGUARDED: Guards = { rules: {}, mark: '' };

/** Tells which folders of a document root are closed to outsiders by .htaccess, for the length of one job. */
export class ClosedFolders {
  readonly #site: string;
  readonly #root: string;
  /** The highest folder whose file counts. */
  readonly #top: string;
  /** By the address of a folder. */
  readonly #byAddress = new Map<string, Guards>();
  readonly #byPath = new Map<string, Guards>();

  constructor(site: string, root: string) {
    this.#site = site;
    this.#root = root;
    // A site at /docs/ in /var/www/docs has the file of /var/www above it.
    const prefix = path.normalize(querystring.unescape(new URL(site).pathname)).slice(0, -1);
    this.#top = root.endsWith(prefix) ? root.slice(0, root.length - prefix.length) || path.sep : root;
  }

  holds(url: string): boolean {
    return refusesOutsiders(this.#guardsOf(url).rules);
  }

  /** It changes with any .htaccess that bears on `url`. */
  markOf(url: string): string {
    return this.#guardsOf(url).mark;
  }

  /** As for Apache, the files along the path count, and not those above where a link in it leads. */
  #guardsOf(url: string): Guards {
    const folder = folderOf(url);
    const guards = this.#byAddress.get(folder) ?? this.#guardsAt(folder);
    this.#byAddress.set(folder, guards);
    return guards;
  }

  #guardsAt(address: string): Guards {
    const names = address.startsWith(this.#site) && publicNamesIn(address.slice(this.#site.length));
    return names ? this.#guardsIn(path.join(this.#root, ...names)) : UNGUARDED;
  }

  #guardsIn(folder: string): Guards {
    const known = this.#byPath.get(folder);
    if (known) return known;
    const { rules: above, mark } = folder.length > this.#top.length ? this.#guardsIn(path.dirname(folder)) : UNGUARDED;
    const rules = rulesBelow(above, path.basename(folder));
    const text = readHtaccess(path.join(folder, '.htaccess'));
    const guards =
      text === undefined ? { rules, mark } : { rules: accessRulesIn(text, rules), mark: markOf(text, mark) };
    this.#byPath.set(folder, guards);
    return guards;
  }
}

function readHtaccess(file: string): string | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : undefined;
  } catch (error) {
    if (isGone(error)) return undefined;
    throw new SiteError(`there is no telling what its folder's .htaccess allows: ${reasonOf(error)}`);
  }
}
