import { expect } from 'chai';
import { toPlainValue } from '../../../../contexts/tools/terminal/plain-value.ts';

describe("an aglet's reply as plain JSON", () => {
  it('keeps what JSON would drop or refuse', () => {
    const reply = { names: new Map([['a', 1n]]), pairs: new Map([[1, new Set([2])]]), when: new Date(0), self: {} };
    reply.self = reply;
    expect(toPlainValue(reply)).to.eql({
      names: { a: '1' },
      pairs: [[1, [2]]],
      when: '1970-01-01T00:00:00.000Z',
      self: '[Circular]',
    });
  });

  it('refuses a short reply that stands for an endless one', () => {
    expect(() => toPlainValue(new Array(2 ** 31))).to.throw('too large');
  });
});
