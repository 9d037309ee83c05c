import { expect } from 'chai';
import { retryAfterMs } from '../../../contexts/common/retry-after.ts';

const NOW = Date.UTC(1994, 10, 6, 8);

function waitFor(asked?: string, date?: string): number | undefined {
  const headers = { 'retry-after': asked, date };
  return retryAfterMs((name) => [headers[name] ?? []].flat(), NOW);
}

describe('retryAfterMs', () => {
  it('reads seconds', () => {
    expect(['0', '120', ' 007 ', '1.5'].map((asked) => waitFor(asked))).to.eql([0, 120_000, 7000, 1500]);
  });

  it('reads the three forms of a date as GMT, in any time zone', () => {
    const forms = ['Sun, 06 Nov 1994 08:10:00 GMT', 'Sunday, 06-Nov-94 08:10:00 GMT', 'Sun Nov  6 08:10:00 1994'];
    const { TZ } = process.env;
    process.env.TZ = 'Asia/Tokyo';
    try {
      expect(forms.map((asked) => waitFor(asked))).to.eql([600_000, 600_000, 600_000]);
    } finally {
      if (TZ === undefined) delete process.env.TZ;
      else process.env.TZ = TZ;
    }
  });

  it('measures a date by the clock of the server that gave it', () => {
    expect(waitFor('Sun, 06 Nov 1994 09:10:00 GMT', 'Sun, 06 Nov 1994 09:00:00 GMT')).to.equal(600_000);
    expect(waitFor('Sun, 06 Nov 1994 08:10:00 GMT', 'today')).to.equal(600_000);
  });

  it('asks for no wait once the date has passed', () => {
    expect(waitFor('Sun, 06 Nov 1994 07:00:00 GMT')).to.equal(0);
  });

  it('ignores anything else, though Date.parse would make a date of it', () => {
    for (const asked of [undefined, '', 'soon', '-5', '1e3', 'in 5', '2030-01-01'])
      expect(waitFor(asked), asked).to.equal(undefined);
  });
});
