import { expect } from 'chai';
import { restrictionsInHeaders } from '../../../../contexts/sites/robots/robots-tags.ts';

describe('X-Robots-Tag', () => {
  for (const [header, noindex, nofollow] of [
    ['index, NOINDEX', true, false],
    ['none', true, true],
    ['max-image-preview:none', false, false],
    ['max-image-preview: none, nofollow', false, true],
    ['max-snippet: 20, noindex', true, false],
    ['unavailable_after: Friday, 25-Jun-99 15:00:00 GMT, noindex', true, false],
    ['nofollow, otherbot: nosnippet, noindex', false, true],
    ['otherbot: max-snippet: 5, none, Aglets: noindex', true, false],
  ]) {
    it(`is understood in "${header}"`, () => {
      expect(restrictionsInHeaders([header])).to.include({ noindex, nofollow });
    });
  }

  for (const [headers, maxSnippet] of [
    [['NOSNIPPET, max-snippet: 50'], 0],
    [['max-snippet:50, max-image-preview:large', 'aglets: max-snippet: 20'], 20],
    [['max-snippet:-1'], undefined],
    [['max-snippet:-1', 'max-snippet:160'], 160],
    [['otherbot: nosnippet, max-snippet: 5'], undefined],
    [['max-snippet: 99999999999999999999999'], undefined],
  ] as [string[], number?][]) {
    it(`allows snippets of ${maxSnippet ?? 'any length'} for ${headers.join(' and ')}`, () => {
      expect(restrictionsInHeaders(headers).maxSnippet).to.equal(maxSnippet);
    });
  }

  for (const [date, time] of [
    ['2030-06-25', '2030-06-25T00:00Z'],
    ['2030-06-25T15:00:00', '2030-06-25T15:00Z'],
    ['2030-06-25T15:00:00+02:00, nofollow', '2030-06-25T13:00Z'],
    ['2030-06-25 15:00:00', '2030-06-25T15:00Z'],
    ['Tue, 25 Jun 2030 15:00:00 GMT, nofollow', '2030-06-25T15:00Z'],
    ['Tuesday, 25-Jun-30 15:00:00 GMT', '2030-06-25T15:00Z'],
    ['25 Nov 2030 15:00:00 PST nofollow', '2030-11-25T23:00Z'],
    ['25-Jun-2030 15:00:00 CEST', '2030-06-25T13:00Z'],
    ['25 Oct 2030', '2030-10-25T00:00Z'],
    ['June 25, 2030', '2030-06-25T00:00Z'],
    ['2031-01-01, unavailable_after: 2030-06-25', '2030-06-25T00:00Z'],
    ['0', undefined],
    ['never', undefined],
    ['2030-13-45', undefined],
  ]) {
    it(`takes unavailable_after: ${date} for ${time ?? 'no date'}`, () => {
      const { unavailableAfter } = restrictionsInHeaders([`unavailable_after: ${date}`]);
      expect(unavailableAfter).to.equal(time && Date.parse(time));
    });
  }
});
