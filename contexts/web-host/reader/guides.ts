import { pageUrlsOn } from '../page-url.ts';
import type { Robots } from './robots.ts';

/** The flaw whose URL is the site's and then this names the lines of robots.txt that have no effect. */
export const ROBOTS_FLAW = '#robots.txt';

/** The sitemaps that a pass starts from. */
export type Guides = string[];

export function guidesOf(site: string, robots: Robots): Guides {
  const customary = [`${site}sitemap.xml`].filter((url) => robots.allows(url));
  return pageUrlsOn(site, [...robots.sitemaps, ...customary]);
}
