import { expect } from 'chai';
import { reportOnSchedule, scheduleFault, withZone } from '../../../contexts/indexer/schedule.ts';

describe("a watch's cron schedule", () => {
  const NEW_YEAR = Date.UTC(2030, 0, 1);
  const meanings = {
    '0 3 13 * fri': 'At 03:00, on day 13 of the month, and on Friday',
    '0 3 * January Monday': 'At 03:00, only on Monday, only in January',
    '*/45 * * * *': 'At 0 and 45 minutes past the hour, every hour, every day',
    '*/90 * * * *': 'Every hour, every day',
    '@daily': 'At 00:00, every day',
  };
  for (const [expression, words] of Object.entries(meanings)) {
    it(`says what ${expression} means`, () => expect(reportOnSchedule(expression, NEW_YEAR)?.words).to.equal(words));
  }

  it('has its next time in its own zone, and none if it was stored without one', () => {
    expect(reportOnSchedule(withZone('0 3 * * *', 'America/New_York'), NEW_YEAR)).to.include({
      expression: '0 3 * * *',
      timeZone: 'America/New_York',
      next: '2030-01-01T08:00:00.000Z',
    });
    expect(reportOnSchedule('0 3 * * *', NEW_YEAR)).to.include({ timeZone: undefined, next: undefined });
  });

  it('takes one real zone, and only with an expression', () => {
    expect(scheduleFault('0 3 * * *', undefined, 'Berlin')).to.include('"Berlin" is not a time zone');
    expect(scheduleFault('CRON_TZ=UTC 0 3 * * *', undefined, 'Asia/Tokyo')).to.include('only one zone');
    expect(scheduleFault('auto', undefined, 'UTC')).to.include('goes with a cron schedule');
    expect(scheduleFault('0 3 * * *', undefined, 'Asia/Tokyo')).to.equal(undefined);
  });
});
