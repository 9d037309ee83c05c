import type { Repository } from '../../repository/repository.ts';
import { catchUp } from '../../search/projection.ts';
import type { SearchIndex } from '../../search/search-index.ts';

const PROGRESS_MS = 2000;
const URLS_AT_ONCE = 1000;

/** The index stores its position now and then, and a later run goes on from there. */
export async function fill(
  index: SearchIndex,
  repository: Repository,
  onProgress: (text: string) => void,
): Promise<void> {
  const head = await repository.feedHead();
  let seq = 0;
  const timer = setInterval(() => {
    onProgress(`Filling the search index: at least ${seq} of ${head.seq} changes`);
    index.position().then(
      (position) => {
        seq = position?.seq ?? 0;
      },
      // The catch-up reports an outage.
      () => {},
    );
  }, PROGRESS_MS);
  await catchUp(repository, index).finally(() => clearInterval(timer));
}

/** Asks the index for every one of these pages. */
export async function lookUp(index: SearchIndex, urls: Iterable<string>): Promise<{ pages: number; found: number }> {
  const counts = { pages: 0, found: 0 };
  const waiting: string[] = [];
  const { isWhole } = await index.inspect();
  const ask = async (): Promise<void> => {
    const some = waiting.splice(0);
    counts.pages += some.length;
    if (isWhole) counts.found += (await index.rate(some, [])).length;
  };
  for (const url of urls) if (waiting.push(url) === URLS_AT_ONCE) await ask();
  if (waiting.length > 0) await ask();
  return counts;
}
