import { expect } from 'chai';
import { review, useBrowser } from '../../../support/browser.ts';
import { idsOn, SITE, startPair } from '../../../support/indexing.ts';
import { rejectionOf } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';

const GUEST = `import { Aglet } from 'aglets'; export default class Guest extends Aglet {}`;

describe("the console's hosting pages", () => {
  const { openConsole } = useBrowser();
  const start = useServers();

  it('lets the operator approve one stranger and refuse another, and then evict and untrust', async () => {
    const [host, friend, pest] = await Promise.all([start(), start(), start()]);
    const page = await openConsole(host.options.data, '/admission');
    const rowOf = ({ server }: typeof host) => page.getByRole('row').filter({ has: page.getByTitle(server.id) });
    const inDialog = (name: string) => page.getByRole('dialog').getByRole('button', { name });
    await page.getByText('Nobody is asking').waitFor();
    const [guest, intruder] = await Promise.all([friend.create(GUEST), pest.create(GUEST)]);
    await Promise.all([guest, intruder].map((aglet) => rejectionOf(aglet.dispatch(host.url))));
    await rowOf(friend).getByText(`send Guest from ${friend.server.url}`).waitFor();
    await review(page, 'admission');

    await rowOf(pest).getByRole('button', { name: 'Refuse' }).click();
    await rowOf(friend).getByRole('button', { name: 'Approve' }).click();
    expect(await page.getByLabel('Key', { exact: true }).inputValue()).to.equal(friend.server.id);
    await inDialog('Admit').click();
    await page.getByText('Nobody is asking').waitFor();
    await rowOf(pest).getByText('Admit after all').waitFor();
    await rejectionOf(intruder.dispatch(host.url));
    await guest.dispatch(host.url);

    await page.getByRole('link', { name: 'Visitors' }).click();
    await page.getByRole('button', { name: 'Evict' }).click();
    await inDialog('Evict').click();
    await page.getByText('No visitor is here').waitFor();
    expect(await idsOn(friend)).to.have.length(1);
    await page.getByRole('button', { name: 'Untrust' }).click();
    await inDialog('Untrust').click();
    await page.getByText('Nobody is admitted').waitFor();
    expect((await rejectionOf(guest.dispatch(host.url))).message).to.include('does not trust');
  });

  it('shows usage against quotas, and the pages that each digest held', async () => {
    const { host, indexer, operator } = await startPair(start);
    await host.trust(indexer, { aglets: 1 });
    const page = await openConsole(host.options.data, '/audit');
    await page.getByText('No visitor has come yet').waitFor();
    await operator.watch(host.url);
    await operator.sync();
    await page.getByText('3 pages').click();
    await page.getByRole('link', { name: `${SITE}p1.html` }).waitFor();
    await review(page, 'audit');
    await page.getByLabel('Kind of event').selectOption('arrived');
    await page.getByText('3 pages').waitFor({ state: 'detached' });
    expect(await page.getByRole('row').count()).to.equal(2);

    await page.getByRole('link', { name: 'Visitors' }).click();
    expect(await page.getByRole('progressbar', { name: 'Aglets' }).getAttribute('aria-valuetext')).to.equal('1 of 1');
    await review(page, 'visitors');
  });
});
