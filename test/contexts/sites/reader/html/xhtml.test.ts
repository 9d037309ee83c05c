import { expect } from 'chai';
import { NESTING_LIMIT } from '../../../../../contexts/sites/basics/limits.ts';
import { extractPage } from '../../../../../contexts/sites/reader/html/extract.ts';
import { compileRules } from '../../../../../contexts/sites/reader/html/rules.ts';
import { SITE } from '../../fixture.ts';

const NAMESPACE = 'http://www.w3.org/1999/xhtml';
const NOINDEX = '<meta name="robots" content="noindex"/>';
const pageOf = (head: string, body: string): string =>
  `<?xml version="1.0"?>\n<html xmlns="${NAMESPACE}"><head>${head}</head><body>${body}</body></html>\n`;
const extract = (source: string, name = 'a.xhtml') => extractPage(source, SITE + name, compileRules({}));

describe('XHTML', () => {
  for (const [kind, flaw] of [
    ['that is well formed', ''],
    ['with an open tag', '<br>'],
    ['with a bare script', '<script>if (a<b && c) d("<!--")</script>'],
    ['with PHP', '<?php key() ?>'],
  ]) {
    it(`${kind} loses nothing behind an empty element`, () => {
      const head = `<title/><script src="a.js" onload="a>b"/><style\n/>${NOINDEX}`;
      const page = extract(pageOf(head, `<textarea/>a${flaw}<iframe src="b"/><p>b&nbsp;<![CDATA[<c> &amp;]]></p>`));
      expect([page.noindex, page.content.text]).to.deep.equal([true, 'a b <c> &amp;']);
    });
  }

  it('is known by its type too, and HTML is not taken for it', () => {
    const source = pageOf('<script/>', 'a');
    const labels = { noindex: false, nofollow: false, isXml: true } as const;
    expect(extractPage(source, `${SITE}a`, compileRules({}), labels).content.text).to.equal('a');
    expect(extract(source, 'a.html?b.xhtml').content.text).to.equal('');
  });

  it('has the content that an HTML parser finds, where that can read it', () => {
    const source = pageOf(
      '<title>A &amp; B</title><meta name="description" content="caf&eacute;"/><style>p {}</style>',
      `<svg xmlns="http://www.w3.org/2000/svg"><title>Icon</title><a xlink:href="/s">s</a></svg>a<br/>b&#150;&amp;nbsp;
       <iframe><p><a href="/f?a=1&amp;b&copy=2">f</a><script>g</script></p></iframe><!-- c --><template>t</template>`,
    );
    expect(extract(source).content).to.deep.equal(extract(source, 'a.html').content);
    expect(extract(source).content.links).to.deep.equal([`${SITE}f?a=1&b&copy=2`, `${SITE}s`]);
  });

  it('keeps its own nesting, prefixes and doctype', () => {
    const source = `<!DOCTYPE html [<!ENTITY a "b">]><h:html xmlns:h="${NAMESPACE}"><h:title>T</h:title>
      <h:script><![CDATA[ "</script>" ]]></h:script><h:p data-nosnippet="">a<h:div>b</h:div></h:p>c</h:html>`;
    expect(extract(source).content).to.deep.include({ title: 'T', text: 'a b c', snippetRules: { hidden: [[0, 3]] } });
  });

  it('is refused when it is nested too deeply', () => {
    expect(() => extract(pageOf('', '<b>'.repeat(NESTING_LIMIT)))).to.throw('nested');
  });
});
