import { expect } from 'chai';
import type { SiteStatus } from '../../../../../contexts/indexer/reports/reports.ts';
import { SiteSurvey } from '../../../../../contexts/tools/console/calls/indexer/site-survey.ts';

describe("the console's survey of many sites", () => {
  it('renews them in turn, all after a long pause, and sees at once which are watched', async () => {
    const world = { sites: Array.from({ length: 250 }, (_, number) => `s${number}`), pages: 0, now: 0 };
    const survey = new SiteSurvey(
      {
        watchedSites: async () => world.sites,
        status: async ({ sites = [] }) => sites.map((site) => ({ site, pages: world.pages }) as SiteStatus),
      },
      { now: () => world.now },
    );
    const countFresh = async () => (await survey.all()).filter(({ pages }) => pages === world.pages).length;
    expect(await countFresh()).to.equal(250);
    world.pages++;
    expect([await countFresh(), await countFresh(), await countFresh()]).to.deep.equal([100, 200, 250]);
    world.pages++;
    world.now += 60_001;
    expect(await countFresh()).to.equal(250);
    world.sites = ['new', ...world.sites.slice(0, -1)];
    expect((await survey.all()).map(({ site }) => site)).to.deep.equal(world.sites);
  });
});
