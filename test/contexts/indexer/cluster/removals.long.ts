import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { siteFiles } from '../../../support/indexing.ts';
import { eventually, writeFiles } from '../../../support/scratch.ts';
import { ask, found, sync, takenOverBy, useClusters } from './members.ts';

describe('removals in a cluster', () => {
  const { newCluster, newHost } = useClusters();

  it('stay as they are through a reindex and a take-over, and are undone or approved at any member', async () => {
    const { first, join } = await newCluster();
    const { host, sites, roots } = await newHost(first, 1);
    const [[site], [root]] = [sites, roots];
    writeFiles(root, siteFiles(40));
    await ask(first, 'watch', { sites, via: host.url, schedule: 'manual' });
    await sync(first);
    const second = await join();
    const [{ member }] = await ask(second, 'status');
    const [holder, heir] = member === first.url ? [first, second] : [second, first];
    const alerts = () =>
      [holder, heir].flatMap(({ events }) => events.flatMap(({ text }) => text?.match(/^Alert[^:]*/) ?? []));

    expect(await ask(heir, 'remove', { url: `${site}p39.html` })).to.include({ pages: 1 });
    expect(await found(holder, 'first')).to.equal(39);
    for (let number = 0; number < 25; number++)
      writeFiles(root, { [`p${number}.html`]: `<meta name="robots" content="noindex">first ${number}` });
    fs.rmSync(path.join(root, 'p30.html'));
    expect((await sync(heir))[0]).to.include({ removed: 25, heldRemovals: 26, pages: 15 });
    await ask(heir, 'reindex');
    expect(await found(heir, 'first')).to.equal(14);

    await holder.stop();
    await takenOverBy(heir);
    await ask(heir, 'watch', { sites, via: host.url, schedule: 'manual' });
    expect((await sync(heir))[0]).to.include({ added: 0, removed: 0, heldRemovals: 26, pages: 15 });
    expect(await found(heir, 'first')).to.equal(14);
    expect(await ask(heir, 'remove', { url: `${site}p39.html`, isUndo: true })).to.include({ pages: 1 });
    expect((await ask(heir, 'sync', { sites, allowRemovals: true }))[0]).to.include({ removed: 1, heldRemovals: 0 });
    await eventually(() => expect(alerts()).to.eql(['Alert', 'Alert over']));
  });
});
