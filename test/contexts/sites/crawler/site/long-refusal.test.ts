import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'chai';
import { DAY_MS } from '../../../../../lib/time-units.ts';
import { reply } from '../../web-server.ts';
import { linksTo, useCrawls } from '../crawled-site.ts';

describe('a crawl of a site that refuses everybody', () => {
  const { crawled } = useCrawls();

  it('hides the site after a day, and shows it again when it opens', async () => {
    const pages = { '/': linksTo('/a', '/b'), '/a': 'weir', '/b': 'fees' };
    const { routes, indexer, operator, syncedChanges } = await crawled({ ...pages });
    for (const name of Object.keys(pages)) routes[name] = reply(403);
    expect(await syncedChanges()).to.eql([]);
    await indexer.stop();
    const database = new DatabaseSync(path.join(indexer.options.data, 'crawl.db'));
    database.exec(`UPDATE sites SET outage = json_set(outage, '$.since', ${Date.now() - DAY_MS})`);
    database.close();
    await indexer.start();
    expect((await operator.sync()).error).to.include('so they are hidden');
    expect(await operator.search('weir')).to.eql([]);
    Object.assign(routes, pages);
    expect((await operator.sync()).error).to.equal(undefined);
    expect(await operator.search('weir')).to.have.length(1);
  });
});
