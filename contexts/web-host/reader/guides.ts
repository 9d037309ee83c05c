import { pageUrlsOn } from '../page-url.ts';
import type { Robots } from './robots.ts';

/** The sitemaps that a pass starts from. */
export type Guides = string[];

export function guidesOf(site: string, robots: Robots): Guides {
  const customary = [`${site}sitemap.xml`].filter((url) => robots.allows(url));
  return pageUrlsOn(site, [...robots.sitemaps, ...customary]);
}
