import { expect } from 'chai';
import { useWebServers } from '../../../support/indexing.ts';
import { LeapingClock } from '../../../support/leaping-clock.ts';
import { SITE, useSites } from '../fixture.ts';
import { CLUB, CLUB_PAGES, folderServer } from './club.ts';

describe("a web server's rate limit", () => {
  const host = useSites();
  const listen = useWebServers();

  for (const route of ['a folder', "a host's web server"]) {
    it(`is kept by ${route}, which misses no page`, async () => {
      for (const status of [429, 503]) {
        const clock = new LeapingClock();
        const site = await host(CLUB, { clock });
        const web = folderServer(() => site.root);
        const address = await listen(web.server);
        let [allowed, refused, since] = [0, 0, 0];
        web.habit = () => {
          if (clock.now() - since > 900) [allowed, since] = [3, clock.now()];
          if (allowed-- > 0) return undefined;
          refused++;
          return [status];
        };
        const source = route === 'a folder' ? { source: site.root, webServer: address } : { source: address };
        site.options.sites = [{ url: SITE, ...source }];
        await site.restart();
        expect(await site.visitor().pass()).to.deep.include({ added: CLUB_PAGES, failed: [] });
        expect(site.service.access.faultFor()).to.equal(undefined);
        expect(refused).to.be.within(1, 19);
      }
    });
  }
});
