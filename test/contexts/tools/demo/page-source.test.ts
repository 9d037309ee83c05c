import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { readSource, writeSource } from '../../../../contexts/tools/demo/page-source.ts';
import { scratchFolder } from '../../../support/scratch.ts';

describe("editing the demo's scratch copy", () => {
  const SITE = 'http://127.0.0.1/';
  const scratchSite = () => path.join(scratchFolder({ 'site/index.html': 'Copy' }), 'site');

  it('keeps every character, whatever encoding the page declares', () => {
    const root = scratchSite();
    fs.writeFileSync(path.join(root, 'index.html'), '<meta charset="windows-1252">café', 'latin1');
    writeSource(root, SITE, `${readSource(root, SITE)} 東京`);
    expect(readSource(root, SITE)).to.equal('<meta charset="windows-1252">café 東京');
  });

  it('changes nothing outside the copy, through any link or spelling', () => {
    const root = scratchSite();
    const own = scratchFolder({ 'mine.html': 'Mine' });
    const mine = path.join(own, 'mine.html');
    fs.symlinkSync(mine, path.join(root, 'soft.html'));
    fs.symlinkSync(own, path.join(root, 'folder'));
    fs.linkSync(mine, path.join(root, 'hard.html'));
    for (const name of ['soft.html', 'folder/mine.html', encodeURIComponent(path.relative(root, mine))]) {
      expect(() => readSource(root, SITE + name)).to.throw('leads out of the scratch copy');
      expect(() => writeSource(root, SITE + name, 'Edited')).to.throw('leads out of the scratch copy');
    }
    writeSource(root, `${SITE}hard.html`, 'Edited');
    expect(fs.readFileSync(mine, 'utf8')).to.equal('Mine');
  });

  it('refuses a page that is gone or too large', () => {
    const root = scratchSite();
    expect(() => writeSource(root, `${SITE}new.html`, '')).to.throw('is gone');
    expect(() => writeSource(root, SITE, 'x'.repeat(1_000_001))).to.throw('over 1 MB');
  });
});
