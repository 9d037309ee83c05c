import { expect } from 'chai';
import { ROBOTS_SIZE_LIMIT } from '../../../../contexts/sites/basics/limits.ts';
import { Robots } from '../../../../contexts/sites/robots/robots.ts';
import { SITE } from '../fixture.ts';

describe('robots.txt', () => {
  const all = 'User-agent: *\n';
  const padding = `#${'-'.repeat(ROBOTS_SIZE_LIMIT - 40)}\n`;
  const cases = [
    ['prefers our own group', `${all}Disallow: /a\nUser-agent: Aglets/1.0\nDisallow: /b`, 'a', 'b'],
    ['lets the longest rule win', `${all}Disallow: /a\nAllow: /a/b`, 'a/b', 'a/c'],
    ['may have a byte order mark and bare CRs', '\ufeffUser-agent: *\rDisallow: /a # why', 'b', 'a'],
    ['keeps a group across other records', `${all}Sitemap: /map\nUser-agent: other\nDisallow: /a`, 'b', 'a'],
    ['sees through needless escapes', `${all}Disallow: /%7ea`, 'a', '~%61'],
    ['matches other characters however they are escaped', `${all}Disallow: /é|`, 'e', '%c3%a9|'],
    ['takes an escaped star literally', `${all}Disallow: /a%2A`, 'ab', 'a*'],
    ['has wildcards and an end anchor', `${all}Disallow: /*.htm$`, 'a.html', 'b/a.htm'],
    ['covers the query', `${all}Disallow: /*?`, 'a', 'a?print'],
    ['always allows itself', `${all}Disallow: /`, 'robots.txt', ''],
    ['drops a rule that the size limit cuts', `${all}Disallow: /a\n${padding}Disallow: /bcdefgh`, 'bcd', 'a'],
    ['covers a folder by its index file', `${all}Disallow: /pay/index.html`, 'pay/rates.html', 'pay/'],
    ['covers a folder with a query too', `${all}Disallow: /pay/index.htm`, 'payroll/', 'pay/?year=1'],
    ['takes no wildcard for an index file', `${all}Disallow: /*/index.html`, 'pay/', 'pay/index.html'],
    ['spares the start page', `${all}Disallow: /index.html\nDisallow: /a/index.html$`, '', 'a/'],
    ['allows a folder by its index file', `${all}Disallow: /\nAllow: /open/index.html`, 'open/', 'open/a'],
    ['may lack colons', 'User-agent *\nDisallow /a:b', 'a', 'a:b'],
    ...['Dissallow', 'dissalow', 'Disalow', 'Diasllow', 'DISALLAW', 'Disallowed'].map((slip) => [
      `may say ${slip}`,
      `User agent:*\n${slip}: /a`,
      'b',
      'a',
    ]),
  ];
  for (const [behaviour, text, allowed, disallowed] of cases) {
    it(behaviour, () => {
      const robots = new Robots(SITE, Buffer.from(text));
      expect([robots.allows(SITE + allowed), robots.allows(SITE + disallowed)]).to.deep.equal([true, false]);
    });
  }

  const robotsOf = (text: string, site = SITE): Robots => new Robots(site, Buffer.from(text));

  it('leaves all open to a last group for us that has no rules', () => {
    expect(robotsOf(`${all}Disallow: /\n\nUser-agent: aglets\nCrawl-delay: 2`).allows(`${SITE}a`)).to.equal(true);
  });

  it("spares the start page of a site under a prefix, but not that folder in the origin's site", () => {
    const [text, docs] = [`${all}Disallow: /docs/index.html`, `${SITE}docs/`];
    expect([robotsOf(text, docs).allows(docs), robotsOf(text).allows(docs)]).to.deep.equal([true, false]);
  });

  for (const [text, named] of [
    [`${all}Noindex: /a # why`, 'line 2, "Noindex: /a" (not User-agent'],
    [`Disallow: /a\n${all}`, 'line 1, "Disallow: /a" (no User-agent line'],
    [`${all}\nDisallow: staff/`, 'line 3, "Disallow: staff/" (a path must begin with /)'],
    [`${all}Disallow: /a /b`, 'a line of its own'],
    [`${all}Crawl-delay: soon`, 'a number of seconds'],
    ['Sitemap: https://other.example/map.xml', `only sitemaps on ${SITE}`],
    [`${all}${'what\n'.repeat(13)}`, '; 3 more lines'],
    [`${all}${padding}${padding}`, 'all past the first 512,000 bytes'],
    ['root:secret', 'no effect: line 1 (not'],
  ] as const) {
    it(`names what has no effect: ${named}`, () => {
      expect(robotsOf(text).flaw()).to.include(named);
    });
  }

  it('finds no fault with accepted slips, nor with a page that stands in for it', () => {
    const slips = robotsOf(`# Ours\nUseragent: *\nDisallow:\nAllow /a\nSite-map ${SITE}map.xml\n`);
    expect([slips.flaw(), slips.sitemaps]).to.deep.equal([undefined, [`${SITE}map.xml`]]);
    expect(robotsOf('<!doctype html>\n<p>Welcome').flaw()).to.equal(undefined);
  });
});
