import { expect } from 'chai';
import { checkCron, Schedule } from '../../../../contexts/common/time/cron.ts';
import { VirtualClock } from '../../../../contexts/tools/testing/virtual-clock.ts';
import { DAY_MS, HOUR_MS } from '../../../../lib/time-units.ts';

describe('a cron schedule', () => {
  const BERLIN = 'CRON_TZ=Europe/Berlin';
  /** Times are in UTC. In 2030, Berlin's clocks change at 01:00 on 31 March and 27 October. */
  const cases: [what: string, schedule: string, from: string, times: string[]][] = [
    ['crosses midnight', 'CRON_TZ=UTC */20 * * * * *', '01-01T23:59:30', ['01-01T23:59:40', '01-02T00:00:00']],
    ['keeps to its zone', 'CRON_TZ=Asia/Kathmandu 0 3 * * wed', '01-01T00:00', ['01-01T21:15', '01-08T21:15']],
    ['takes either day', `${BERLIN} 0 3 13 * fri`, '01-05T00:00', ['01-11T02:00', '01-13T02:00', '01-18T02:00']],
    ['needs both days after a star', `${BERLIN} 0 3 */2 * fri`, '01-01T00:00', ['01-11T02:00', '01-25T02:00']],
    ['takes wrapping ranges and L', 'CRON_TZ=UTC 0 23-0 L-1 February *', '01-01T00:00', ['02-27T00:00', '02-27T23:00']],
    ['makes up for a skipped time', `${BERLIN} 30 2 * * *`, '03-30T12:00', ['03-31T01:00', '04-01T00:30']],
    ['comes once at a repeated time', `${BERLIN} 30 2 * * *`, '10-26T12:00', ['10-27T00:30', '10-28T01:30']],
    ['is not fooled within the repeat', `${BERLIN} 30 2,3 * * *`, '10-27T01:10', ['10-27T02:30', '10-28T01:30']],
    ['goes on hourly in spring', `${BERLIN} 15 * * * *`, '03-31T00:00', ['03-31T00:15', '03-31T01:15', '03-31T02:15']],
    ['goes on hourly in autumn', `${BERLIN} 15 * * * *`, '10-27T00:00', ['10-27T00:15', '10-27T01:15', '10-27T02:15']],
    ['has a day without midnight', 'CRON_TZ=America/Santiago @daily', '09-07T12:00', ['09-08T04:00', '09-09T03:00']],
  ];
  for (const [what, schedule, from, expected] of cases) {
    it(what, () => {
      const at = (time: string) => new Date(`2030-${time}Z`);
      const clock = new VirtualClock(Number(at(from)));
      const times: Date[] = [];
      new Schedule(schedule).run(clock, () => times.push(new Date(clock.now())));
      while (times.length < expected.length && clock.fireNext(Number(at(from)) + 366 * DAY_MS));
      expect(times).to.eql(expected.map(at));
    });
  }

  it('reaches the next leap year', () => {
    expect(new Schedule('CRON_TZ=UTC 30 6 29 2 *').nextAfter(Date.UTC(2030, 0))).to.equal(Date.UTC(2032, 1, 29, 6, 30));
  });

  it('comes once, within a minute, on a machine that has slept through its times', () => {
    const timers = new VirtualClock(0);
    let [sleptMs, count] = [0, 0];
    const clock = { now: () => timers.now() + sleptMs, after: timers.after.bind(timers) };
    new Schedule('CRON_TZ=UTC 0 3,4 * * *').run(clock, () => count++);
    sleptMs = 5 * HOUR_MS;
    while (timers.fireNext(60_000));
    expect(count).to.equal(1);
  });

  it('is refused with the part that is wrong', () => {
    expect(checkCron(`${BERLIN}  0 3\t* * *`)).to.equal(undefined);
    expect(checkCron('CRON_TZ=Berlin 0 3 * * *')).to.include('"Berlin" is not a time zone');
    expect(checkCron('CRON_TZ=+02:00 0 3 * * *')).to.include('not a time zone');
    expect(checkCron(`${BERLIN} 0 25 * * *`)).to.include('"0 25 * * *" is not a cron schedule');
  });
});
