/** `length` bytes at `at` in a text are those at `from` in an earlier one. A list of spans is in the order of `at`. */
export type Span = [at: number, from: number, length: number];

/** What a text has of its grandparent, given what it has of its parent and what that has of its own. */
export function through(later: Span[], earlier: Span[]): Span[] {
  const spans: Span[] = [];
  for (const [at, from, length] of later) {
    for (let index = firstEndingAfter(earlier, from); index < earlier.length; index++) {
      const [start, source, size] = earlier[index] as Span;
      if (start >= from + length) break;
      const first = Math.max(start, from);
      spans.push([at + first - from, source + first - start, Math.min(start + size, from + length) - first]);
    }
  }
  return spans;
}

function firstEndingAfter(spans: Span[], position: number): number {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const [at, , length] = spans[middle] as Span;
    if (at + length > position) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Whether they are in order, apart, and inside a text of that size. */
export function lieWithin(spans: Span[], size: number): boolean {
  let end = 0;
  for (const [at, from, length] of spans) {
    if (at < end || from < 0 || length <= 0) return false;
    end = at + length;
  }
  return end <= size;
}
