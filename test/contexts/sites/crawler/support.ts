import { systemResolver } from '../../../../atp/addresses/private-addresses.ts';
import { TlsSettings } from '../../../../atp/connections/tls.ts';
import { type FetcherParts, PoliteFetcher } from '../../../../contexts/sites/crawler/fetching/polite-fetcher.ts';
import { CRAWL_DEFAULTS, type CrawlSettings } from '../../../../contexts/sites/crawler/settings.ts';

/** Every name leads to loopback, so that no query leaves the machine. */
export const LOOPBACK = { ...systemResolver, resolve: async () => [{ address: '127.0.0.1', family: 4 }] };

/** With no pause, and 127.0.0.1 in scope. Close it after the test. */
export function testFetcher(settings: Partial<CrawlSettings> = {}, parts: Partial<FetcherParts> = {}) {
  const all = { ...CRAWL_DEFAULTS, delay: 0, ...settings };
  const fetcher = new PoliteFetcher({ resolver: LOOPBACK, tls: new TlsSettings(), settings: all, ...parts });
  fetcher.allow(({ hostname }) => (hostname === '127.0.0.1' ? 'named' : undefined));
  return fetcher;
}

/** Call it in a `describe`. Its fetchers are closed after each test. */
export function useFetchers() {
  const fetchers: PoliteFetcher[] = [];
  afterEach(() => {
    for (const fetcher of fetchers.splice(0)) fetcher.close();
  });
  return (...args: Parameters<typeof testFetcher>) => {
    fetchers.push(testFetcher(...args));
    return fetchers.at(-1) as PoliteFetcher;
  };
}
