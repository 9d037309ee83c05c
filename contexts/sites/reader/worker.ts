import { serveJobs } from '../../common/worker-thread.ts';
import { reasonOf, SiteError } from '../basics/site-error.ts';
import { Robots } from '../robots/robots.ts';
import { CopiedPages } from '../sources/copied-pages.ts';
import { DocumentRoot } from '../sources/folder/document-root.ts';
import type { PageSource, SiteAccess } from '../sources/page-source.ts';
import type { Jobs, Target } from './jobs.ts';
import { SiteReader } from './site-reader.ts';

/** How long a job goes on taking further targets. */
const TURN_MS = 100;
const ATTEMPTS = 3;

/** Loading it costs more than a whole survey that finds nothing to parse. */
const loadParser = (): Promise<typeof import('./page-parser.ts')> => import('./page-parser.ts');

const jobs: Jobs = {
  look: async (site, targets) => {
    const parser = targets.some(({ stencils }) => stencils) ? await loadParser() : undefined;
    return withReader(site, (reader) => forOneTurn(targets, (target) => reader.look(target, parser?.fitsAll)));
  },
  read: async (site, targets, rules) => {
    const { PageParser } = await loadParser();
    const parser = new PageParser(site.url, rules, !('root' in site), site.waivesNoindex);
    return withReader(site, (reader) => forOneTurn(targets, (target) => reader.read(target, parser)));
  },
  sample: (site, target) => withReader(site, (reader) => reader.sample(target)),
  allowed: (site, urls) => withReader(site, async (reader) => urls.filter((url) => reader.allows(url))),
  listSitemaps: (site) => withReader(site, async (reader) => reader.listSitemaps()),
  readSitemap: (site, target) => withReader(site, (reader) => reader.readSitemap(target)),
};

/** Does `work` again if a deploy replaced the site meanwhile: the old one's files may have seemed to be missing. */
async function withReader<Result>(site: SiteAccess, work: (reader: SiteReader) => Promise<Result>): Promise<Result> {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const source: PageSource = 'root' in site ? new DocumentRoot(site) : new CopiedPages(site);
    const robots = new Robots(site.url, await source.fetchRobots(), site.exclude, site.servedRobots);
    const result = await work(new SiteReader(site.url, source, robots, !('root' in site)));
    if (source.isCurrent()) return result;
  }
  throw new SiteError(`The document root of ${site.url} keeps being replaced. Try again when it has settled.`);
}

async function forOneTurn<Result>(targets: Target[], work: (target: Target) => Promise<Result>): Promise<Result[]> {
  const end = performance.now() + TURN_MS;
  const results: Result[] = [];
  for (const target of targets) {
    results.push(await work(target));
    if (performance.now() > end) break;
  }
  return results;
}

// The time limit is for the pages alone.
await serveJobs(jobs, reasonOf, (name) => name === 'read' && loadParser());
