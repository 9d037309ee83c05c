import { expect } from 'chai';
import { readBundle } from '../../../../contexts/runtime/bundler/bundle.ts';
import { compileAglet } from '../../../../contexts/runtime/bundler/compile.ts';
import { agletFile, scratchFolder } from '../../../support/scratch.ts';
import { expectFailure } from '../../../support/witness.ts';

const compile = (source: string) => compileAglet(agletFile(source));

describe('Compiling an aglet', () => {
  it('names the code by a hash that depends on the source, and not on its folder', async () => {
    const [one, same, other] = await Promise.all([
      compile('export default 1'),
      compile('export default 1'),
      compile('export default 2'),
    ]);
    expect(one.hash).to.equal(same.hash).and.not.equal(other.hash);
    expect(readBundle(one.text)).to.eql(one);
  });

  it('says where the source is wrong', () =>
    expectFailure(compile('\nlet = = 1'), 'AgletNotFoundException', 'aglet.ts:2'));

  it("takes a package's build for browsers, which may leave out a module of Node's", async () => {
    const folder = scratchFolder({
      'aglet.ts': "export { default } from 'dice'",
      'node_modules/dice/package.json': JSON.stringify({ browser: { './index.js': './web.js', crypto: false } }),
      'node_modules/dice/index.js': "module.exports = 'for Node'",
      'node_modules/dice/web.js': "module.exports = require('crypto').randomInt ?? 'for browsers'",
    });
    expect((await compileAglet(`${folder}/aglet.ts`)).code)
      .to.include('for browsers')
      .and.not.include('for Node');
  });

  for (const name of ['fs', 'node:net', 'aglets/server']) {
    it(`refuses an import of ${name}`, () =>
      expectFailure(compile(`import '${name}'`), 'AgletNotFoundException', `cannot import "${name}"`));
  }
});
