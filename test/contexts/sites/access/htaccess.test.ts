import { expect } from 'chai';
import { linksTo, SITE, useSites } from '../fixture.ts';
import { HTACCESS_CASES, htaccessSite } from './htaccess-cases.ts';

describe("a folder's .htaccess", () => {
  const host = useSites();
  const FILES = { 'index.html': linksTo('st%C3%A4ff/', 'open.html'), 'stäff/index.html': 'pay', 'open.html': 'open' };

  it('makes it private where it would refuse an outsider', async () => {
    const { files, paths } = htaccessSite();
    const pages = await (await host(files)).pages();
    const misjudged = HTACCESS_CASES.filter(([, isRefused], index) => pages.includes(`/${paths[index]}`) === isRefused);
    expect(misjudged).to.eql([]);
  });

  it('withdraws pages that have not changed, however it was saved, and gives them back', async () => {
    const site = await host(FILES);
    const visitor = site.visitor();
    await visitor.pass();
    for (const text of ['Require local', '\ufeffRequire local\r\n', '\tRequire\tlocal \r']) {
      site.write({ 'stäff/.htaccess': text });
      expect((await visitor.pass()).removed).to.eql(['/st%C3%A4ff/']);
      expect(await site.read('st%C3%A4ff/')).to.include({ reason: 'private' });
      site.write({ 'stäff/.htaccess': null });
      expect((await visitor.pass()).added).to.eql(['/st%C3%A4ff/']);
    }
  });

  it('counts from the top of the origin for a site under a prefix', async () => {
    const site = await host({ '.htaccess': 'Require local', 'docs/index.html': 'manual' }, { url: `${SITE}docs/` });
    site.options.sites = [{ url: site.url, source: site.file('docs') }];
    await site.restart();
    expect(await site.pages()).to.eql([]);
    expect(site.service.access.faultFor()).to.include('.htaccess');
  });

  it('does not count in a folder that is declared wholly public', async () => {
    const site = await host({ ...FILES, '.htaccess': 'Require ip 203.0.113.0/24' });
    site.options.sites = [{ url: SITE, source: site.root, whollyPublic: true }];
    await site.restart();
    expect(await site.pages()).to.have.length(3);
  });
});
