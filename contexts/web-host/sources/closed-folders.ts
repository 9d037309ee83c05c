import fs from 'node:fs';
import path from 'node:path';
import querystring from 'node:querystring';
import { isGone } from '../file-system.ts';
import { reasonOf, SiteError } from '../site-error.ts';
import { type AccessRules, accessRulesIn, refusesOutsiders } from './htaccess.ts';
import { hidesSeparator, isPublicPath } from './public-names.ts';

/** Tells which folders of a document root are closed to outsiders by .htaccess, for the length of one job. */
export class ClosedFolders {
  readonly #site: string;
  readonly #root: string;
  /** The highest folder whose file counts. */
  readonly #top: string;
  /** By the address of a folder. */
  readonly #verdicts = new Map<string, boolean>();
  readonly #rules = new Map<string, AccessRules>();

  constructor(site: string, root: string) {
    this.#site = site;
    this.#root = root;
    // A site at /docs/ in /var/www/docs has the file of /var/www above it.
    const prefix = path.normalize(querystring.unescape(new URL(site).pathname)).slice(0, -1);
    this.#top = root.endsWith(prefix) ? root.slice(0, root.length - prefix.length) || path.sep : root;
  }

  /** As for Apache, the files along the path count, and not those above where a link in it leads. */
  holds(url: string): boolean {
    const [address = ''] = url.split('?', 1);
    const folder = address.slice(0, address.lastIndexOf('/') + 1);
    const isClosed = this.#verdicts.get(folder) ?? this.#isClosed(folder);
    this.#verdicts.set(folder, isClosed);
    return isClosed;
  }

  #isClosed(address: string): boolean {
    const names = address
      .slice(this.#site.length)
      .split('/')
      .map((name) => querystring.unescape(name));
    if (!address.startsWith(this.#site) || names.some(hidesSeparator) || !isPublicPath(names)) return false;
    return refusesOutsiders(this.#rulesFor(path.join(this.#root, ...names)));
  }

  #rulesFor(folder: string): AccessRules {
    const known = this.#rules.get(folder);
    if (known) return known;
    const above = folder.length > this.#top.length ? this.#rulesFor(path.dirname(folder)) : {};
    const text = readHtaccess(path.join(folder, '.htaccess'));
    const rules = text === undefined ? above : accessRulesIn(text, above);
    this.#rules.set(folder, rules);
    return rules;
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
