/** With fewer values there are too few window sizes to fit a line through. */
const SHORTEST_SERIES = 16;
const SMALLEST_WINDOW = 4;

export function mean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** R/S: the range of the cumulative deviations from the mean, over the standard deviation. A constant has none. */
export function rescaledRange(values: number[]): number | undefined {
  // Rounding gives a constant such as 0.1 a deviation from its own mean.
  if (values.every((value) => value === values[0])) return undefined;
  const centre = mean(values);
  let [sum, lowest, highest, squares] = [0, 0, 0, 0];
  for (const value of values) {
    sum += value - centre;
    lowest = Math.min(lowest, sum);
    highest = Math.max(highest, sum);
    squares += (value - centre) ** 2;
  }
  return (highest - lowest) / Math.sqrt(squares / values.length);
}

/** The mean R/S of `size` independent normal values, after Anis and Lloyd. */
export function expectedRescaledRange(size: number): number {
  // Γ((n - 1) / 2) / (√π Γ(n / 2)), by its recurrence, since the gammas themselves overflow.
  let factor = size % 2 === 0 ? 1 : 2 / Math.PI;
  for (let n = 2 + (size % 2); n < size; n += 2) factor *= (n - 1) / n;
  let sum = 0;
  for (let step = 1; step < size; step++) sum += Math.sqrt((size - step) / step);
  return factor * sum;
}

/**
 * The Hurst exponent, from 0 to 1: 0.5 for independent values, and more where highs follow highs.
 * A series that is constant or too short has none.
 *
 * It is taken of the values' ranks, so one outlier does not decide it, and a time-out can be given as Infinity.
 * In small windows even the R/S of noise grows faster than √n, so the slope is measured against that of noise.
 */
export function hurstExponent(series: number[]): number | undefined {
  if (series.length < SHORTEST_SERIES) return undefined;
  const ranks = ranksOf(series);
  const points: [x: number, y: number][] = [];
  // Small windows show persistence least, so a long series does without them.
  const smallest = Math.max(SMALLEST_WINDOW, Math.sqrt(ranks.length) / 2);
  for (let size = ranks.length; size >= smallest; size = Math.floor(size / 2)) {
    const ranges = windowsOf(ranks, size).flatMap((window) => rescaledRange(window) ?? []);
    if (ranges.length > 0) points.push([Math.log(size), Math.log(mean(ranges) / expectedRescaledRange(size))]);
  }
  if (points.length === 0) return undefined;
  // Only the whole series varies: it is one step, between two levels that lasted.
  if (points.length === 1) return 1;
  return Math.min(Math.max(0.5 + slopeOf(points), 0), 1);
}

/** Equal values share the mean of their ranks. */
function ranksOf(values: number[]): number[] {
  const spans = new Map<number, [first: number, last: number]>();
  for (const [rank, value] of values.toSorted((one, other) => (one < other ? -1 : Number(one > other))).entries())
    spans.set(value, [spans.get(value)?.[0] ?? rank, rank]);
  return values.map((value) => mean(spans.get(value) as number[]));
}

/** Counted from the end, so that it is the oldest values that are left over. */
function windowsOf(values: number[], size: number): number[][] {
  const windows: number[][] = [];
  for (let end = values.length; end >= size; end -= size) windows.push(values.slice(end - size, end));
  return windows;
}

/** By least squares. */
function slopeOf(points: [x: number, y: number][]): number {
  const centre = mean(points.map(([x]) => x));
  return mean(points.map(([x, y]) => (x - centre) * y)) / mean(points.map(([x]) => (x - centre) ** 2));
}
