import fs from 'node:fs';
import { expect } from 'chai';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { PAGE_SIZE_LIMIT } from '../../../../contexts/sites/basics/limits.ts';
import { control } from '../../../../contexts/tools/control/control-client.ts';
import { aglets } from '../../../support/command.ts';
import { idsOn, SITE, siteFiles, startPair } from '../../../support/indexing.ts';
import { eventually, scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';

describe('the commands that control watches', () => {
  const start = useServers(after);
  let shared: Awaited<ReturnType<typeof ownPairWith>> | undefined;

  /** For a test that stops a server. */
  async function ownPairWith(files: Record<string, string>) {
    const pair = await startPair(start, files, { firstRetryMs: 50 });
    await pair.host.trust(pair.indexer, { domain: 'trusted' });
    return { ...pair, here: (...args: string[]) => aglets(...args, '--data', pair.indexer.options.data) };
  }

  async function pairWith(files: Record<string, string>) {
    if (shared) {
      await shared.operator.unwatch();
      for (const name of fs.readdirSync(shared.root)) fs.rmSync(`${shared.root}/${name}`);
      writeFiles(shared.root, files);
    }
    shared ??= await ownPairWith(files);
    return shared;
  }

  it('say what the host grants or offers, and show the lag against it', async () => {
    const { host, operator, here } = await pairWith(siteFiles(2));
    expect((await here('watch', SITE, '--via', host.url)).stdout).to.match(/Granted: .* within 5 min/);
    expect((await here('watch', SITE, '--max-delay', '1ms')).stdout).to.include('Offered: ');
    await operator.watch(undefined, { schedule: 'auto' });
    await operator.sync();
    expect((await here('status')).stdout)
      .to.include('quiet')
      .and.include('within the contract')
      .and.include('3 pages');
  });

  it('say why a page is not indexed', async () => {
    const { root, host, operator } = await ownPairWith({
      ...siteFiles(5),
      'p0.html': '<meta name="robots" content="noindex">',
    });
    fs.truncateSync(`${root}/p1.html`, PAGE_SIZE_LIMIT + 1);
    await operator.watch(host.url, { exclude: ['/p2*l$'] });
    await operator.sync();
    writeFiles(root, { 'p3.html': 'edited' });
    const pageAt = async (name: string) => (await operator.status(SITE + name)).page;

    const reasons = {
      'p0.html': 'noindex',
      'p1.html': 'cannot be read',
      'p2.html': 'excludes /p2',
      'none.html': 'does not exist',
    };
    for (const [name, reason] of Object.entries(reasons))
      expect(await pageAt(name))
        .to.include({ isIndexed: false })
        .and.have.property('reason')
        .that.includes(reason);
    expect((await pageAt('p3.html'))?.reason).to.include('newer version');
    expect(await pageAt('p4.html#top')).to.eql({ url: `${SITE}p4.html`, isIndexed: true });
    await host.stop();
    expect(await operator.status(`${SITE}p4.html`))
      .to.include({ failureCount: 1 })
      .and.have.nested.property('page.reason')
      .that.includes('cannot be asked');
  });

  it('preview a rule, which then silences a counter', async () => {
    const page = (count: number) => ({ 'index.html': `<main>News. Visitor ${count} today.</main><nav>Menu</nav>` });
    const { root, host, operator, here } = await pairWith(page(1));
    await operator.watch(host.url);
    await operator.sync();
    const rules = ['--content', 'main', '--ignore-pattern', 'Visitor \\d+'];
    expect((await here('preview', SITE, ...rules)).stdout).to.include(
      'News. today.\n\nTaken away:\n- Visitor 1\n- Menu',
    );

    await here('watch', SITE, '--schedule', 'manual', '--keep-html', ...rules);
    expect(await operator.sync()).to.include({ modified: 1 });
    writeFiles(root, page(2));
    expect(await operator.sync()).to.include({ modified: 0 });
    expect((await here('pages', '--html')).stdout).to.include('Visitor 2');
  });

  it('remove what new rules exclude without a hold, and name the options that are dropped', async () => {
    const { host, operator } = await pairWith(siteFiles(40));
    await operator.watch(host.url, { ignore: ['nav'] });
    await operator.sync();
    const report = await operator.watch(undefined, { include: ['/p1'], isConfirmed: true });
    expect(report.droppedOptions).to.eql(['--ignore nav']);
    expect(await operator.sync()).to.include({ removed: 30, heldRemovals: 0, pages: 11 });
  });

  it('unwatch while the host is down, keeping the pages until told again', async () => {
    const { host, indexer, operator, here } = await ownPairWith(siteFiles(2));
    await operator.watch(host.url);
    await operator.sync();
    await host.stop();
    expect((await here('unwatch', SITE, '--keep-pages')).stdout).to.include('cannot be reached now');
    expect(await operator.search('first')).to.have.length(2);
    await indexer.stop();
    await indexer.start();

    await host.start();
    await eventually(async () => expect(await idsOn(host)).to.eql([]));
    expect(await operator.unwatch()).to.include({ removed: 3 });
    expect(await operator.search('first')).to.eql([]);
  });

  it("send one's own detector, and send it again without its file", async () => {
    const { root, host, operator, here } = await pairWith(siteFiles(2));
    const folder = scratchFolder({ 'own.ts': fs.readFileSync('sample-aglets/start-page-detector.ts') });
    const { json } = await here('watch', SITE, '--via', host.url, '--aglet', `${folder}/own.ts`, '--json');
    expect(await operator.sync()).to.include({ added: 1, pages: 1 });

    fs.rmSync(folder, { recursive: true });
    await control(new DataFolder(host.options.data), 'request', { id: json[0].agletId, request: { op: 'dispose' } });
    writeFiles(root, { 'index.html': 'edited' });
    expect(await operator.sync()).to.include({ modified: 1, pages: 1 });
  });
});
