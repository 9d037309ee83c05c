import path from 'node:path';
import { expect } from 'chai';
import { TestNetwork } from '../../contexts/testing/index.ts';
import { shell, TSC } from '../support/project.ts';
import { writeFiles } from '../support/scratch.ts';
import { blocksOf } from './page.ts';
import { Reader } from './reader.ts';

async function readerInProject() {
  const reader = new Reader();
  for (const command of ['aglets new example', 'cd example', 'npm install']) await reader.type(command);
  return reader;
}

/** The listings of a page that are whole aglets, by the names of their files. */
function agletsIn(page: string) {
  const aglets = blocksOf(page).filter(({ kind, text }) => kind === 'ts' && /^import.*^export default/ms.test(text));
  return Object.fromEntries(aglets.map(({ text }, index) => [`${path.parse(page).name}-${index + 1}.ts`, text]));
}

describe('the examples in the docs', () => {
  const PAGES_WITH_AGLETS = ['README.md', 'docs/aglets.md'];
  let project: Reader;
  before(async () => {
    project = await readerInProject();
    for (const page of PAGES_WITH_AGLETS) writeFiles(project.folder, agletsIn(page));
    for (const block of blocksOf('docs/testing.md')) await project.follow(block);
  });

  it(`type-check in ${PAGES_WITH_AGLETS.join(', ')} and testing.md, whose tests pass`, async () => {
    expect(await project.type('npm test -- --grep Napper')).to.include('2 passing');
  });

  for (const page of PAGES_WITH_AGLETS) {
    it(`run without a failure, where they are whole aglets in ${page}`, async () => {
      const files = Object.keys(agletsIn(page));
      expect(files).not.to.be.empty;
      for (const file of files) {
        const network = await TestNetwork.start({ hosts: ['home', 'away'] });
        try {
          await network.host('home').create(path.join(project.folder, file), network.host('away').url);
          await network.advance(120_000);
          expect(network.failures, file).to.deep.equal([]);
          expect(network.output, file).not.to.be.empty;
        } finally {
          await network.stop();
        }
      }
    });
  }

  it('type-check, and print what is shown, in embedding.md', async () => {
    const reader = await readerInProject();
    const blocks = blocksOf('docs/embedding.md');
    expect(blocks.map(({ kind }) => kind)).to.include('console');
    for (const block of blocks) await reader.follow(block);
    await shell(`${TSC} --types node`, reader.folder);
  });
});
