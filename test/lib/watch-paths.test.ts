import { expect } from 'chai';
import { exclusionOf } from '../../lib/watch-paths.ts';

const ORIGIN = 'https://example.org';

describe('the paths of a watch or a policy', () => {
  for (const [pattern, excluded, kept] of [
    ['/pay/index.html', ['/pay/', '/pay', '//pay//', '/pay/?a=1', '/pay/index.htm', '/p%61y/'], ['/pay/a.html', '/']],
    ['/pay/index.htm$', ['/pay/'], ['/pay/a.html']],
    ['/pay/$', ['/pay/index.html', '/pay/?a=1'], ['/pay/a.html']],
    ['/pay/', ['/pay', '/pay/a'], ['/pay.html', '/payroll']],
    ['/a.html$', ['/a.html?print', '/a.html;id=1', '/a'], ['/a/', '/ab']],
    ['*.html$', ['/a.html?print', '/folder/'], ['/about']],
    ['/café/', ['/caf%C3%A9/', '/cafe%CC%81/a'], ['/cafe/']],
    ['/@staff/', ['/%40staff/'], ['/@staff%2Fa']],
  ] as const) {
    it(`exclude every spelling of ${pattern}`, () => {
      const isExcluded = (path: string): boolean => exclusionOf(ORIGIN + path, { exclude: [pattern] }) !== undefined;
      expect([...excluded, ...kept].filter(isExcluded)).to.deep.equal(excluded);
    });
  }

  it('include a folder by its index file, and no other spelling', () => {
    const include = ['/docs/index.html', '/a.html$', '/b/*.html'];
    const paths = ['/docs/', '/docs/a', '/a.html?all', '/a', '/b/c/'];
    expect(paths.filter((path) => !exclusionOf(ORIGIN + path, { include }))).to.deep.equal(['/docs/']);
  });
});
