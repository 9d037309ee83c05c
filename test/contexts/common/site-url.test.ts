import { expect } from 'chai';
import { normalizeSiteUrl } from '../../../contexts/common/site-url.ts';

describe("A site's address", () => {
  it('has one spelling', () => {
    expect(normalizeSiteUrl(' HTTPS://Example.ORG:443 ')).to.equal('https://example.org/');
    for (const path of ['docs', 'docs/', 'docs/index.html', 'a/../docs/?']) {
      expect(normalizeSiteUrl(`http://example.org/${path}`)).to.equal('http://example.org/docs/');
    }
  });

  for (const text of ['', 'example.org', 'ftp://a.test/', 'https://', 'http://a.test/?q', 'http://a.test/#top']) {
    it(`is not "${text}", and the error gives an example`, () => {
      expect(() => normalizeSiteUrl(text)).to.throw('such as https://example.org/');
    });
  }

  it('is not that of a page', () => {
    expect(() => normalizeSiteUrl('http://a.test/docs/faq.html')).to.throw('lies in: http://a.test/docs/');
  });

  it('holds no password, and the error does not repeat it', () => {
    expect(() => normalizeSiteUrl('http://me:hunter2@a.test/')).to.throw(/^(?!.*hunter2).*password/);
  });
});
