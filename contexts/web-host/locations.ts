import fs from 'node:fs';
import path from 'node:path';
import { normalizeSiteUrl } from './site-url.ts';
import type { SiteLocation } from './sources/page-source.ts';
import { isServerAddress, type ServerLocation, startPageAt } from './sources/server-address.ts';

export interface SiteOffer {
  /** Its public address. */
  url: string;
  /** Its folder or its local web server's address. `isServerAddress` tells which. */
  source: string;
  /** Paths that no visitor gets, written as in robots.txt. */
  exclude?: string[];
}

export type Location = (SiteLocation | ServerLocation) & { exclude?: string[] };

/** Checks each site's source, and says where its pages are. */
export function locate(sites: SiteOffer[]): Location[] {
  const roots = new Map<string, string>();
  const servers = new Map<string, URL>();
  const exclusions = new Map<string, string[]>();
  for (const site of sites) {
    const url = normalizeSiteUrl(site.url);
    if (roots.has(url) || servers.has(url))
      throw new Error(`The site ${url} is given twice. Give each site one source.`);
    exclusions.set(url, site.exclude ?? []);
    if (isServerAddress(site.source)) {
      servers.set(url, startPageAt(site.source, url));
      continue;
    }
    const fault = folderFault(site.source, url);
    if (fault) throw new Error(fault);
    // Links are left unresolved, since a deploy may point the root elsewhere.
    roots.set(url, path.resolve(site.source));
  }
  // robots.txt belongs at the top of the origin. Where that is not hosted here, the site's own folder stands in.
  return [
    ...[...roots].map(([url, root]) => ({ url, root, robotsRoot: roots.get(new URL('/', url).href) ?? root })),
    ...[...servers].map(([url, start]) => ({ url, start })),
  ].map((location) => ({ ...location, exclude: exclusions.get(location.url) }));
}

/** Why this cannot be the site's document root, if it cannot. */
export function folderFault(root: string, url: string): string | undefined {
  const advice = `Give the folder that holds the pages of ${url}`;
  try {
    return fs.statSync(root).isDirectory() ? undefined : `"${root}" is a file, not a folder. ${advice}`;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const isMissing = code === 'ENOENT' || code === 'ENOTDIR';
    const hint = isMissing && /:\d+([/\\]|$)/.test(root) ? ", or start a web server's address with http://" : '';
    return `The folder "${root}" ${isMissing ? 'does not exist' : `cannot be read (${code})`}. ${advice}${hint}`;
  }
}
