// Whether a cluster has exactly the pages of the generated sites.

import { idOf } from '../../../contexts/indexer/cluster/opensearch/documents.ts';
import type { StoredPage } from '../../../contexts/indexer/repository/repository.ts';
import { control } from '../../../contexts/tools/control/control-client.ts';
import { type GeneratedSite, MARKER } from './generated-sites.ts';
import { type Rig, sum } from './rig.ts';

/** In words. None if the repository and the search index have every page, with its title and text, and no other. */
export async function differences(rig: Rig, sites: GeneratedSite[]): Promise<string[]> {
  const found: string[] = [];
  for (const site of sites) {
    const pages = site.pages();
    const counted = (await rig.search({ q: MARKER, site: site.url }))?.total;
    if (counted !== site.size) found.push(`Search counts ${counted} pages of ${site.url}, not ${site.size}.`);
    if (!areSame(pages, await inRepository(rig, site))) found.push(`The repository differs from ${site.url}.`);
    if (!areSame(pages, await inSearchIndex(rig, pages))) found.push(`The search index differs from ${site.url}.`);
  }
  const [total, wanted] = [(await rig.search({ q: MARKER }))?.total, sum(sites.map(({ size }) => size))];
  if (total !== wanted) found.push(`Search counts ${total} pages in all, not ${wanted}.`);
  return found;
}

function areSame(...lists: [StoredPage[], StoredPage[]]): boolean {
  const [first, second] = lists.map((pages) =>
    JSON.stringify(pages.map(({ url, title, text }) => `${url}\n${title}\n${text}`).sort()),
  );
  return first === second;
}

async function inRepository({ members: [{ folder }] }: Rig, { url: site }: GeneratedSite): Promise<StoredPage[]> {
  const pages: StoredPage[] = [];
  for (;;) {
    const more = await control(folder, 'pages', { site, after: pages.at(-1)?.url });
    if (more.length === 0) return pages;
    pages.push(...more);
  }
}

async function inSearchIndex({ searchUrl }: Rig, pages: StoredPage[]): Promise<StoredPage[]> {
  const response = await fetch(`${searchUrl}/_mget?realtime=false`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ ids: pages.map(({ url }) => idOf(url)) }),
  });
  const { docs } = (await response.json()) as { docs: { _source?: StoredPage }[] };
  return docs.flatMap(({ _source }) => _source ?? []);
}
