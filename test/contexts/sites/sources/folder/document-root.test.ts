import fs from 'node:fs';
import { expect } from 'chai';
import { DocumentRoot } from '../../../../../contexts/sites/sources/folder/document-root.ts';
import { SITE, useSites } from '../../fixture.ts';

describe('A document root', () => {
  const host = useSites();

  /** A root with one page, seen `age` milliseconds after that was written. */
  async function open(age) {
    const site = await host({ 'index.html': 'A' });
    const { ctimeMs } = fs.statSync(site.file('index.html'));
    const root = new DocumentRoot({ url: SITE, root: site.root, robotsRoot: site.root }, { now: () => ctimeMs + age });
    return { site, root, fetch: (validator) => root.fetch(SITE, { kind: 'page', validator }) };
  }

  it('does not vouch for a file that could change again within the same timestamp', async () => {
    const { fetch } = await open(1);
    expect(await fetch()).to.include({ status: 'found', validator: undefined });
  });

  it('reads a page again that is being written, but takes one that stays so as it is', async () => {
    const { site, fetch } = await open(1);
    for (const half of ['', '<html>half']) {
      site.write({ 'index.html': half });
      const fetching = fetch();
      site.write({ 'index.html': '<html>whole</html>' });
      expect(String((await fetching).bytes)).to.equal('<html>whole</html>');
    }
    site.write({ 'index.html': '<html>open' });
    expect(String((await fetch()).bytes)).to.equal('<html>open');
  });

  it('does not read a settled file again until it changes, even if it keeps its size and mtime', async () => {
    const { site, fetch } = await open(60_000);
    fs.utimesSync(site.file('index.html'), 1e9, 1e9);
    const { validator } = await fetch();
    expect(await fetch(validator)).to.deep.equal({ status: 'unchanged' });
    site.write({ 'next.html': 'Z' });
    fs.utimesSync(site.file('next.html'), 1e9, 1e9);
    fs.renameSync(site.file('next.html'), site.file('index.html'));
    expect(String((await fetch(validator)).bytes)).to.equal('Z');
  });

  it('knows when it has been replaced', async () => {
    const { site, root } = await open(0);
    expect(root.isCurrent()).to.equal(true);
    fs.renameSync(site.root, `${site.root}-old`);
    fs.mkdirSync(site.root);
    expect(root.isCurrent()).to.equal(false);
  });
});
