import type { Span } from './spans.ts';

/** A long probe is not misled by records that look alike. A short one then finds what is left between the changes. */
const PROBE_BYTES = [512, 24] as const;
/** In probes' lengths: how far ahead a match is looked for, and after how many new bytes it is looked for everywhere. */
const NEAR = 8;
/** The work that one comparison may take, in probes. What is not matched by then counts as new. */
const MAX_PROBES = 16_384;
const SEARCHED_BYTES_PER_PROBE = 4096;

type Range = [start: number, end: number];

/** What `text` has of `old`. Equal stretches are compared natively, so the time goes by the number of changes. */
export function spansOf(text: Buffer, old: Buffer): Span[] {
  const spans: Span[] = [];
  let effort = MAX_PROBES;

  const isSame = (at: number, from: number, length: number): boolean =>
    text.compare(old, from, from + length, at, at + length) === 0;
  const ahead = (at: number, from: number, most: number): number =>
    extent(most, (done, length) => isSame(at + done, from + done, length));
  const behind = (at: number, from: number, most: number): number =>
    extent(most, (done, length) => isSame(at - done - length, from - done - length, length));

  function search(probe: Buffer, start: number, end: number): number | undefined {
    const part = old.subarray(start, end);
    const index = part.indexOf(probe);
    effort -= 1 + (index < 0 ? part.length : index) / SEARCHED_BYTES_PER_PROBE;
    return index < 0 ? undefined : start + index;
  }

  /** The next place, from `at` on, where the texts agree again. It looks at ever longer intervals. */
  function nextMatch([at, end]: Range, [from, last]: Range, [first]: Range, size: number): Span | undefined {
    for (let skip = size >> 3; at + skip + size <= end && effort-- > 0; skip *= 2) {
      const start = at + skip;
      const probe = text.subarray(start, start + size);
      const isInPlace = from + skip + size <= last && isSame(start, from + skip, size);
      const source = isInPlace
        ? from + skip
        : (search(probe, from, Math.min(last, from + skip + NEAR * size)) ??
          (skip >= NEAR * size ? search(probe, first, last) : undefined));
      if (source === undefined) continue;
      const back = behind(start, source, Math.min(skip, source - first));
      return [start - back, source - back, back + ahead(start, source, Math.min(end - start, last - source))];
    }
    return undefined;
  }

  function match([at, end]: Range, range: Range, level: number): void {
    const size = PROBE_BYTES[level];
    if (size === undefined) return;
    let [from, last] = range;
    for (;;) {
      const span = nextMatch([at, end], [from, last], range, size);
      match([at, span?.[0] ?? end], [from, Math.max(from, span?.[1] ?? last)], level + 1);
      if (!span) return;
      spans.push(span);
      [at, from] = [span[0] + span[2], span[1] + span[2]];
    }
  }

  const shorter = Math.min(text.length, old.length);
  const prefix = ahead(0, 0, shorter);
  const suffix = behind(text.length, old.length, shorter - prefix);
  spans.push([0, 0, prefix]);
  match([prefix, text.length - suffix], [prefix, old.length - suffix], 0);
  spans.push([text.length - suffix, old.length - suffix, suffix]);
  return withoutRepeats(spans);
}

/** The longest stretch, of at most that length, of which `holds` for each part. */
function extent(most: number, holds: (done: number, length: number) => boolean): number {
  let done = 0;
  let step = 16;
  for (; done + step <= most && holds(done, step); step *= 2) done += step;
  for (step >>= 1; step > 0; step >>= 1) if (done + step <= most && holds(done, step)) done += step;
  return done;
}

/** If bytes could be copied twice, a chain of deltas could double its pieces at each step. */
function withoutRepeats(spans: Span[]): Span[] {
  let used = 0;
  for (const span of spans.toSorted((one, other) => one[1] - other[1])) {
    const [at, from, length] = span;
    const cut = Math.min(length, Math.max(0, used - from));
    span.splice(0, 3, at + cut, from + cut, length - cut);
    used = Math.max(used, from + length);
  }
  return spans.filter(([, , length]) => length > 0);
}
