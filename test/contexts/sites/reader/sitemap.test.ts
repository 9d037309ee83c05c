import { gzipSync } from 'node:zlib';
import { expect } from 'chai';
import { parseSitemap } from '../../../../contexts/sites/reader/sitemap.ts';
import { SITE } from '../fixture.ts';

const parse = (content) => parseSitemap(Buffer.from(content), `${SITE}sitemap.xml`);

describe('A sitemap', () => {
  const page = `${SITE}a?b&c`;
  const escaped = page.replace('&', '&amp;');
  const xml = `<?xml version="1.0"?><urlset><url><loc>\n ${escaped} </loc>
    <image:image><image:loc>${SITE}a.png</image:loc></image:image></url></urlset>`;
  const forms = {
    XML: xml,
    'XML with prefixes and CDATA': `<s:urlset><s:url><s:loc><![CDATA[${page}]]></s:loc></s:url></s:urlset>`,
    'UTF-16': Buffer.from(`\ufeff${xml}`, 'utf16le'),
    gzipped: gzipSync(xml),
    'gzipped twice': gzipSync(gzipSync(xml)),
    text: `\ufeff${page}\r\n\r\n`,
    RSS: `<rss><channel><link>${SITE}</link><item><link>${escaped}</link></item></channel></rss>`,
    Atom: '<feed><link href="/"/><entry><link rel="edit" href="/e"/><link href="a?b&amp;c"/></entry></feed>',
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`may be ${form}`, () => expect(parse(content)).to.deep.equal({ pages: [page], sitemaps: [] }));
  }

  it('gives its whole entries when it is cut short', () => {
    const sitemap = parse(`<urlset><url><loc>${SITE}a</loc></url><url><loc>${SITE}hal`);
    expect(sitemap).to.deep.include({ pages: [`${SITE}a`], flaw: 'it is cut short' });
  });

  it('is refused when it is something else, or damaged', () => {
    expect(() => parse('<!doctype html><html>Not found')).to.throw('not a sitemap');
    expect(() => parse(gzipSync(xml).subarray(0, 30))).to.throw('damaged');
  });
});
