import { expect } from 'chai';
import { siteFiles } from '../../../support/indexing.ts';
import { eventually, scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { reply } from '../web-server.ts';
import { useCrawls } from './crawled-site.ts';

/** A detector is silent after a tenth of a second, and its contract broken a second later. */
export const IMPATIENT = { missedHeartbeats: 0.02, firstRetryMs: 100 };
export const FRESH = { pull: false, schedule: 'auto', maxDelayMs: 1000 };

/** Call it in a `describe`. */
export function useHostedSites() {
  const { setUp, start } = useCrawls();

  /** The same files on a web server and at an aglet server, which does not trust the indexer yet. */
  async function siteWithHost(limits = {}, exclude: string[] = []) {
    const crawl = await setUp({}, {}, limits);
    const { site } = crawl;
    const root = scratchFolder();
    const publish = (files: Record<string, string>) => {
      writeFiles(root, files);
      for (const [file, html] of Object.entries(files)) crawl.routes[`/${file.replace('index.html', '')}`] = html;
    };
    publish(siteFiles(2));
    // The host does not ask the web server, so all requests there are the indexer's.
    const host = await start({ sites: [{ url: site, source: root, exclude, whollyPublic: true }] });
    const offer = () => {
      crawl.routes['/.well-known/aglets'] = reply(200, {}, JSON.stringify({ version: 1, address: host.url }));
    };
    const routeIs = (route: string, reason: string) =>
      eventually(async () => {
        const status = await crawl.operator.status();
        expect(`${status.route}: ${status.routeReason}`).to.include(`${route}: `).and.include(reason);
      });
    return { ...crawl, host, publish, offer, routeIs };
  }

  return { setUp, start, siteWithHost };
}
