import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect } from 'chai';
import type { Page } from 'playwright-core';
import { DataFolder } from '../../../../../contexts/server/data-folder.ts';
import { control } from '../../../../../contexts/tools/control/control-client.ts';
import { indexerRole } from '../../../../../contexts/tools/indexer/indexer-role.ts';
import { review, useBrowser } from '../../../../support/browser.ts';
import { SITE, siteFiles, startPair, useWebServers } from '../../../../support/indexing.ts';
import { useServers } from '../../../../support/servers.ts';

const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const see = (page: Page, text: string) => page.getByText(text).first().waitFor();
const visit = (page: Page, name: string) => page.getByRole('navigation').getByRole('link', { name }).click();

describe("the console's pages for an indexer", () => {
  const { openConsole } = useBrowser();
  const start = useServers();
  const listen = useWebServers();

  it('adds a site, explains a mistake, keeps its rules through a change, and unwatches it', async () => {
    const { host, indexer, operator } = await startPair(start, siteFiles(3));
    const page = await openConsole(indexer.options.data, '/sites');
    const searchUrl = await page.getByRole('link', { name: 'Open its search page' }).getAttribute('href');
    expect(await (await fetch(String(searchUrl))).text()).to.include('<title>Search</title>');
    await press(page, 'Add your first site');
    await field(page, 'Address').fill(SITE);
    await field(page, 'Aglet server').fill(host.url);
    await field(page, 'Longest delay').fill('soon');
    await page.getByText('What is indexed').click();
    await field(page, 'Not these paths').fill('/p0.html\n\n /p1.html ');
    await press(page, 'Watch');
    await page.getByRole('alert').getByText('Longest delay:').waitFor();
    await review(page, 'add-site');

    await field(page, 'Longest delay').fill('2m');
    await press(page, 'Watch');
    await page.getByRole('row', { name: /Push.*you named the aglet server.*2 pages.*within 2 min/ }).waitFor();
    await page.getByRole('link', { name: SITE }).click();
    await press(page, 'Change options');
    await field(page, 'Look').selectOption('manual');
    await press(page, 'Save');
    await see(page, '--schedule manual');
    expect((await operator.status()).command).to.match(/--via .* --exclude \/p0.html --exclude \/p1.html$/);

    await press(page, `Unwatch ${SITE}`);
    await press(page, 'Unwatch');
    await see(page, '2 pages removed');
    await see(page, 'No site is watched yet');
  });

  it("shows an edit as it comes, word by word and as text, plots it, and drops a withdrawn page's words", async () => {
    const { root, host, indexer, operator } = await startPair(start, siteFiles(1));
    await operator.watch(host.url);
    const page = await openConsole(indexer.options.data, '/changes');
    await see(page, 'Nothing has changed yet');
    await operator.sync();
    await see(page, 'first text of p0.html');

    const file = path.join(root, 'p0.html');
    fs.writeFileSync(file, '<title>p0.html</title><p>&lt;img src=x onerror=alert(1)&gt; text of p0.html');
    await operator.sync();
    await page.locator('ins').waitFor();
    expect(await page.locator('del, ins').allTextContents()).to.deep.equal(['first', '<img src=x onerror=alert(1)>']);
    await review(page, 'changes');

    await press(page, 'Pause');
    fs.rmSync(file);
    await operator.sync();
    await see(page, 'no longer kept');
    expect(await page.locator('.feed > li').count()).to.equal(3);
    await press(page, 'Go live');
    await page.locator('.feed').getByText('removed').waitFor();

    await indexer.stop();
    await indexer.start();
    await visit(page, 'Activity');
    await page.getByRole('img', { name: /2 added, 1 modified, 1 removed/ }).waitFor();
    await page.getByText('As a table').click();
    await review(page, 'activity');
  });

  it('lists held removals, and removes only what was approved', async () => {
    const { root, host, indexer, operator } = await startPair(start, siteFiles(24));
    const withdraw = async (...numbers: number[]) => {
      for (const number of numbers) fs.rmSync(path.join(root, `p${number}.html`));
      await operator.sync();
    };
    await operator.watch(host.url);
    await operator.sync();
    const page = await openConsole(indexer.options.data, '/removals');
    await see(page, 'No removals are held');
    await withdraw(...Array(21).keys());
    await page.getByRole('link', { name: `${SITE}p20.html` }).waitFor();
    await review(page, 'removals');

    await press(page, 'Approve the removals');
    await see(page, 'Remove 21 pages?');
    await withdraw(21, 23);
    await press(page, 'Remove them');
    await see(page, 'nothing was removed');
    expect(await operator.status()).to.include({ pages: 25, heldRemovals: 23 });

    await page.getByRole('link', { name: `${SITE}p21.html` }).waitFor();
    await press(page, 'Approve the removals');
    await press(page, 'Remove them');
    await see(page, '23 pages removed');
    expect(await operator.search('first')).to.deep.equal([`${SITE}p22.html`]);

    fs.writeFileSync(path.join(root, 'p22.html'), `<p>${'long '.repeat(200)}finale`);
    await operator.sync();
    await visit(page, 'Changes');
    await press(page, 'Show the whole change');
    await see(page, 'finale');
    await press(page, 'Older changes');
    await page.locator('.feed').getByText('added', { exact: true }).first().waitFor();
  });

  it('removes a page, explains a URL that matches none, and undoes the removal', async () => {
    const { host, indexer, operator } = await startPair(start, siteFiles(2));
    await operator.watch(host.url);
    await operator.sync();
    const page = await openConsole(indexer.options.data, '/removed');
    await press(page, 'Remove a page');
    await field(page, 'Address').fill(`${SITE}absent.html`);
    await press(page, 'Remove');
    await see(page, 'nothing was removed');
    await field(page, 'Address').fill('example.org/p0.html');
    await press(page, 'Remove');
    await page.getByRole('link', { name: `${SITE}p0.html` }).waitFor();
    await review(page, 'removed');
    expect(await operator.search('first')).to.eql([`${SITE}p1.html`]);
    await press(page, 'Undo');
    await see(page, 'Nothing has been removed');
    expect(await operator.search('first')).to.have.length(2);
  });

  it("shows a crawled site with its failures and its scouts' verdict, and the regions that steer it", async () => {
    const origin = await listen(
      http.createServer(({ url }, response) => {
        const status = { '/': 200, '/staff.html': 500 }[url as string] ?? 404;
        response.writeHead(status, { 'content-type': 'text/html' }).end('<a href="staff.html">Staff</a>');
      }),
    );
    const { options } = await start({}, () => indexerRole());
    const watch = { sites: [origin], pull: true, delayMs: 0, schedule: 'manual' };
    await control(new DataFolder(options.data), 'watch', watch);
    const page = await openConsole(options.data, '/sites?show=troubled');
    await see(page, 'No site needs a look');
    await page.getByText('Crawl', { exact: true }).click();
    await press(page, `Sync ${origin}/`);
    expect(await page.getByText(/(Synced|Cannot sync) http/).textContent()).to.contain('1 added, 1 unreadable');
    await review(page, 'sites');
    await page.getByRole('link', { name: origin }).click();
    await page.getByRole('row', { name: /staff\.html.*500/ }).waitFor();
    await review(page, 'site');

    await visit(page, 'Scouts');
    await page.getByRole('row', { name: new RegExp(`${origin}.*(passed|slowed)`) }).waitFor();
    await review(page, 'scouts');

    await visit(page, 'Regions');
    await press(page, 'Add a region');
    await field(page, 'Name').fill('coast');
    await field(page, 'Interests').fill('ferry=3\ntide table');
    await field(page, 'Address ranges').fill('192.0.2.77/24, 2001:db8::/32');
    await press(page, 'Save');
    await page.getByRole('row', { name: /ferry 75%.*tide table 25%.*192\.0\.2\.0\/24/ }).waitFor();
    await page.getByRole('link', { name: 'coast' }).click();
    await press(page, 'Remove ferry');
    await page.getByRole('row', { name: /tide table 1 – 1\.000/ }).waitFor();
    await review(page, 'region');
  });
});
