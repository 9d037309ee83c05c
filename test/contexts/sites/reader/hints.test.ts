import { expect } from 'chai';
import { extractPage } from '../../../../contexts/sites/reader/html/extract.ts';
import { compileRules } from '../../../../contexts/sites/reader/html/rules.ts';
import { parseSitemap } from '../../../../contexts/sites/reader/sitemap.ts';

const SITE = 'https://example.org/';
const hintsIn = (xml: string): object => Object.fromEntries(parseSitemap(Buffer.from(xml), SITE).hints ?? []);

describe('Hints for a crawl', () => {
  it('gives each sitemap entry its own hints, in any order, and drops those that make no sense', () => {
    const hints = hintsIn(`<urlset>
      <url><lastmod> 2024-05-01 </lastmod><priority>0.8</priority><loc>${SITE}a</loc><changefreq>Daily</changefreq></url>
      <url><loc>${SITE}b</loc></url>
      <url><loc>not a URL</loc><priority>1</priority></url>
      <url><loc>${SITE}c</loc><lastmod>yesterday</lastmod><priority>7</priority></url>
      <url><loc>${SITE}d</loc><lastmod><![CDATA[2024-05-01T12:00:00+02:00]]></lastmod></url></urlset>`);
    expect(hints).to.deep.equal({
      [`${SITE}a`]: { lastmod: Date.UTC(2024, 4, 1), priority: 0.8, changeFrequency: 'daily' },
      [`${SITE}d`]: { lastmod: Date.UTC(2024, 4, 1, 10) },
    });
  });

  it('takes the dates of RSS and Atom entries', () => {
    const expected = { [`${SITE}a`]: { lastmod: Date.UTC(2024, 4, 1) } };
    const item = `<item><link>${SITE}a</link><pubDate>Wed, 01 May 2024 00:00:00 GMT</pubDate></item>`;
    expect(hintsIn(`<rss><channel>${item}</channel></rss>`)).to.deep.equal(expected);
    const entry = '<entry><updated>2024-05-01T00:00:00Z</updated><link href="/a"/></entry>';
    expect(hintsIn(`<feed><updated>2025-01-01T00:00:00Z</updated>${entry}</feed>`)).to.deep.equal(expected);
  });

  it('gathers the words of all links to one target, with titles and the texts of pictures', () => {
    const html = `<a href="a#1">Index <b>types</b></a> <a href="a#2" title="B-trees">Next</a> <a href="a">Next</a>
      <a href="b"><img alt="Backup"></a> <a href="c">${'long '.repeat(100)}</a>`;
    const anchors = extractPage(html, SITE, compileRules({})).anchors();
    expect(anchors.get(`${SITE}a`)).to.equal('Index types Next B-trees');
    expect(anchors.get(`${SITE}b`)).to.equal('Backup');
    expect(anchors.get(`${SITE}c`)).to.have.length(200);
  });
});
