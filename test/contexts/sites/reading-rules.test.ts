import { expect } from 'chai';
import { failureOf, linksTo, SITE, useSites } from './fixture.ts';

describe("A visitor's reading rules", () => {
  const host = useSites();
  const contentUnder = async (site, rules) => {
    await site.service.survey();
    return (await site.service.getContents([(await site.read('', rules)).version]))[0];
  };

  it('keep only the content, while links elsewhere still lead to pages', async () => {
    const html = `<title>T</title>${linksTo('a.html')}<b class=c>one<i>x</i></b><b class=c>${linksTo('b.html')}</b>`;
    const site = await host({ 'index.html': html, 'a.html': '' });
    const rules = { content: '.c', ignore: ['i'] };
    expect(await contentUnder(site, rules)).to.deep.include({ title: 'T', text: 'one link', links: [`${SITE}b.html`] });
    expect((await site.visitor(rules).pass()).added).to.deep.equal(['/', '/a.html']);
    expect(await contentUnder(site, { content: 'main' })).to.include({ text: 'linkonexlink', isFallback: true });
  });

  it('silence a date with one pattern, in the title too', async () => {
    const page = (date) => ({ 'index.html': `<title>News ${date}</title>As of\n<b>${date}</b> all is well` });
    const site = await host(page('2024-01-01'));
    const rules = { ignorePatterns: ['\\d+\\-\\d+\\-\\d+', '\\p{Lu}s of'] };
    const visitor = site.visitor(rules);
    await visitor.pass();
    site.write(page('2024-01-02'));
    expect((await visitor.pass()).modified).to.deep.equal([]);
    expect(await contentUnder(site, rules)).to.include({ title: 'News', text: 'all is well' });
  });

  it('keep the source, less server-side code, as part of the version', async () => {
    const site = await host({ 'index.html': '<p>Hi<?php $password = 1 ?></p>' });
    expect((await contentUnder(site, { keepHtml: true })).html).to.equal('<p>Hi</p>');
    expect(await contentUnder(site, {})).not.to.have.property('html');
  });

  it('are refused by name when faulty, even with nothing to read', async () => {
    const { service } = await host({});
    expect(await failureOf(service.read([], { content: 'main[' }))).to.include('"main["');
    expect(await failureOf(service.read([], { ignorePatterns: ['ok', '(a'] }))).to.include('"(a"');
  });

  it('fail only the page on which a pattern runs away', async () => {
    const site = await host({ 'index.html': linksTo('a.html'), 'a.html': 'a'.repeat(60) }, { pageTimeLimitMs: 400 });
    expect(await site.visitor({ ignorePatterns: ['(a+)+b'] }).pass()).to.deep.include({
      added: ['/'],
      failed: ['/a.html: it took more than 0.4 s to read'],
    });
  });
});
