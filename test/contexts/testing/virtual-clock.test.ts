import { expect } from 'chai';
import { VirtualClock } from '../../../contexts/testing/virtual-clock.ts';
import { DAY_MS } from '../../../lib/time-units.ts';

describe('the virtual clock', () => {
  const timesOf = (expression: string, from: Date, count: number) => {
    const clock = new VirtualClock(Number(from));
    const times: Date[] = [];
    clock.onSchedule(expression, () => times.push(new Date(clock.now())));
    while (times.length < count && clock.fireNext(Number(from) + 9 * 366 * DAY_MS));
    return times;
  };

  it('finds the times of a schedule across minutes, days and leap years', () => {
    expect(timesOf('*/20 * * * * *', new Date(2030, 0, 1, 23, 59, 30), 3)).to.deep.equal([
      new Date(2030, 0, 1, 23, 59, 40),
      new Date(2030, 0, 2, 0, 0, 0),
      new Date(2030, 0, 2, 0, 0, 20),
    ]);
    expect(timesOf('30 6 29 2 *', new Date(2030, 0, 1), 1)).to.deep.equal([new Date(2032, 1, 29, 6, 30)]);
  });
});
