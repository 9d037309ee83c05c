import { expect } from 'chai';
import { blocksOf } from './page.ts';
import { Reader } from './reader.ts';

describe('the tutorial', () => {
  const reader = new Reader();
  after(() => reader.leave());

  it('prints what it shows, and ends with code that type-checks and passes its tests', async () => {
    // The guest waits for seconds and changes no file, so the reader goes on meanwhile.
    const runs: Promise<void>[] = [];
    for (const block of blocksOf('docs/guide/students/tutorial.md')) {
      const following = reader.follow(block);
      if (block.kind === 'console' && block.text.startsWith('$ aglets run guest.ts')) runs.push(following);
      else await following;
    }
    expect(runs).to.have.length(1);
    await Promise.all(runs);
    expect(reader.printed).to.include('4 passing');
  }).timeout(240_000);
});
