import type { ChangeKind, Orders, Repository } from '../repository/repository.ts';

const ENTRIES_AT_ONCE = 1000;

/** The pages of a site that its host has given, for a crawl to stand in. */
export async function givenPages(repository: Repository, { site, routing }: Orders): Promise<string[]> {
  const pages = (await repository.inventory(site)).map(({ url }) => url);
  // A watch of format 1 does not say that it stands in, and its crawl has taken whatever it found.
  if (routing?.standsIn !== undefined || !routing?.movedAt) return pages;
  const firstChanges = await firstChangesSince(repository, site, routing.movedAt);
  return pages.filter((url) => firstChanges.get(url) !== 'added');
}

async function firstChangesSince({ history }: Repository, site: string, time: number) {
  const changes = new Map<string, ChangeKind>();
  for (let before: number | undefined; ; ) {
    const entries = await history.recent({ site, before, limit: ENTRIES_AT_ONCE });
    const since = entries.filter(({ at }) => Date.parse(at) > time);
    for (const { url, change } of since) changes.set(url, change);
    if (since.length < ENTRIES_AT_ONCE) return changes;
    before = since.at(-1)?.seq;
  }
}
