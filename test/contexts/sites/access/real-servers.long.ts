import { expect } from 'chai';
import { useApache } from '../../../support/apache.ts';
import { freePort } from '../../../support/free-port.ts';
import { useNginx } from '../../../support/nginx.ts';
import { useSites } from '../fixture.ts';
import { CLUB, CLUB_PAGES } from './club.ts';
import { HTACCESS_CASES, htaccessSite } from './htaccess-cases.ts';

describe('a folder behind nginx', () => {
  const host = useSites();
  const startNginx = useNginx();

  it('loses the pages that get auth_basic, and none while nginx is down', async () => {
    const port = await freePort();
    const site = await host(CLUB, { url: `http://127.0.0.1:${port}/` });
    const visitor = site.visitor();
    const serve = (more: string) => startNginx(`server { listen 127.0.0.1:${port}; root ${site.root}; ${more} }`);
    const open = await serve('');
    expect((await visitor.pass()).added).to.eql(CLUB_PAGES);
    expect(open.accessLog).to.include('HEAD /fees.html').and.not.include('GET');
    await open.kill();
    expect(await visitor.pass()).to.deep.include({ removed: [], modified: [] });
    expect(site.service.access.faultFor()).to.include('ECONNREFUSED');
    await site.restart();
    await serve('location /staff/ { auth_basic staff; auth_basic_user_file /dev/null; }');
    expect(await visitor.pass()).to.deep.include({ removed: ['/staff/pay.html'], failed: [] });
  });

  it('takes a maintenance page that answers 200 for an outage, and not for the end of a password', async () => {
    const port = await freePort();
    const site = await host({ ...CLUB, 'soon.html': 'Back soon.' }, { url: `http://127.0.0.1:${port}/` });
    const visitor = site.visitor();
    const staff = 'location /staff/ { auth_basic staff; auth_basic_user_file /dev/null; }';
    const serve = (more: string) =>
      startNginx(`server { listen 127.0.0.1:${port}; root ${site.root}; gzip on; ${staff} ${more} }`);
    const usual = await serve('');
    await visitor.pass();
    await usual.kill();
    await serve('rewrite ^ /soon.html last;');
    expect(await visitor.pass()).to.deep.include({ added: [], removed: [] });
    expect(site.service.access.faultFor()).to.include('looks like an outage');
  });
});

describe('a folder behind Apache', () => {
  const host = useSites();
  const startApache = useApache();

  it('gives just the pages that an outsider gets, though Apache trusts its own machine', async () => {
    const { files, paths } = htaccessSite();
    const apache = await startApache(files);
    const site = await host({}, { url: apache.url, sites: [{ url: apache.url, source: apache.root }] });
    const pages = await site.pages();
    for (const [index, [text, isRefused]] of HTACCESS_CASES.entries()) {
      const { status } = await fetch(apache.url + paths[index], {
        method: 'HEAD',
        redirect: 'manual',
        headers: apache.asOutsider,
      });
      expect(status, text).to.be.oneOf(isRefused ? [302, 401, 403] : [200]);
      expect(pages.includes(`/${paths[index]}`), text).to.equal(!isRefused);
    }
  });
});
