import { expect } from 'chai';
import {
  readWatchForm,
  type WatchForm,
  watchFormOf,
} from '../../../../../contexts/tools/console/calls/indexer/watch-form.ts';

const site = 'https://example.org/';

describe("the console's form for a watch", () => {
  it('gives back every option of the orders that it was filled from', () => {
    const rules = {
      include: ['/a/', '*.html$'],
      exclude: ['/b/'],
      content: 'main',
      ignore: ['nav, footer', '.ad'],
      ignorePatterns: ['Visitor \\d+ '],
      keepHtml: true,
    };
    const limits = { delayMs: 0, maxPages: 10, maxRequests: '500/hour' };
    const timing = { schedule: '0 3 * * *', maxDelayMs: 1500 };
    const routing = { choice: 'crawl', reach: 'public', ...limits } as const;
    const form = watchFormOf({ site, host: 'crawl', rules, routing, ...timing });
    expect(readWatchForm(form)).to.deep.include({ sites: [site], pull: true, rules, ...limits, ...timing });
  });

  it('says how many rules it takes', () => {
    expect(() => readWatchForm({ site, ignore: 'a\n'.repeat(101) })).to.throw('Leave out parts: Give at most 100');
    expect(() => readWatchForm({ site, content: 'a'.repeat(1001) })).to.throw('Keep only: Give at most 1000');
  });

  it('says what the wrong field of a schedule takes', () => {
    expect(() => readWatchForm({ site, schedule: 'cron', cron: '61 * * * *' })).to.throw('minute takes 0 to 59');
  });

  const mistakes: [WatchForm, string][] = [
    [{ site: ' ' }, 'Address'],
    [{ site: 'example.org' }, 'Address'],
    [{ via: 'http://a b' }, 'Aglet server'],
    [{ schedule: 'cron' }, 'Times'],
    [{ exclude: '/a/\ndrafts' }, 'Not these paths'],
    [{ schedule: 'cron', cron: 'daily at 3' }, 'Times'],
    [{ content: 'main[' }, 'Keep only'],
    [{ ignore: 'nav\n>>' }, 'Leave out parts'],
    [{ ignorePatterns: '(' }, 'Leave out text'],
    [{ maxPages: '0' }, 'Most pages'],
    [{ maxRequests: 'many' }, 'Most requests'],
  ];
  for (const [form, label] of mistakes) {
    it(`names the field of ${JSON.stringify(form)}`, () => {
      expect(() => readWatchForm({ site, ...form })).to.throw(`${label}: `);
    });
  }
});
