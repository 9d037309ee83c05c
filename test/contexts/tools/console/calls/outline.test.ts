import { expect } from 'chai';
import { outlineOf } from '../../../../../contexts/tools/console/calls/aglets/outline.ts';

describe("the outline of an aglet's value", () => {
  it('names what JSON cannot hold', () => {
    const value: Record<string, unknown> = { big: 1n, none: undefined, bad: new Date(Number.NaN), set: new Set([1]) };
    value.self = value;
    const texts = outlineOf(value).parts?.map(([, { text }]) => text);
    expect(texts).to.eql(['1n', 'undefined', 'Invalid Date', 'Set (1)', '(circular)']);
  });

  it('stays small for sparse and shared parts, and still shows every field', () => {
    let shared: unknown[] = [];
    for (let depth = 0; depth < 30; depth++) shared = Array(100).fill(shared);
    const outline = outlineOf({ shared, sparse: Array(2 ** 32 - 1), last: 'x'.repeat(1e6) });
    expect(outline.parts?.map(([name]) => name)).to.eql(['shared', 'sparse', 'last']);
    expect(JSON.stringify(outline).length).to.be.below(200_000);
  });
});
