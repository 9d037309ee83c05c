import type { Repository, WatchState } from './repository/repository.ts';

export type SiteFilter = (site: string) => boolean;

export async function watchesWhere(repository: Repository, concerns: SiteFilter): Promise<WatchState[]> {
  return (await repository.watches()).filter(({ watch }) => concerns(watch.site));
}
