import type { Compute } from '../../outcome.ts';

/** The host sees this much of a text at a time, and more if one segment needs it. */
const WINDOW = 2048;
/** A boundary this near to the window's end may depend on what follows. */
const MARGIN = 512;

/** What `Intl.Segmenter`'s `segment` gives. */
export function segmentsOf(compute: Compute, settings: string, input: string): object {
  const found: { start: number; end: number; isWordLike?: boolean }[] = [];
  let reached = 0;

  function findMore(): void {
    const from = reached;
    for (let size = WINDOW; reached === from; size *= 2) {
      const limit = from + size >= input.length ? input.length : from + size - MARGIN;
      for (const { length, isWordLike } of compute('segmentText', settings, input.slice(from, from + size))) {
        if (reached + length > limit) break;
        found.push({ start: reached, end: reached + length, isWordLike });
        reached += length;
      }
    }
  }

  function dataAt(place: number): object {
    const { start, end, isWordLike } = found[place] as (typeof found)[number];
    const data = { segment: input.slice(start, end), index: start, input };
    return isWordLike === undefined ? data : { ...data, isWordLike };
  }

  class Segments {
    containing(position?: number): object | undefined {
      const index = Math.trunc(Number(position)) || 0;
      if (index < 0 || index >= input.length) return undefined;
      while (reached <= index) findMore();
      let [low, high] = [0, found.length - 1];
      while (low < high) {
        const middle = (low + high) >> 1;
        if ((found[middle]?.end as number) > index) high = middle;
        else low = middle + 1;
      }
      return dataAt(low);
    }

    *[Symbol.iterator](): Iterator<object> {
      for (let place = 0; place < found.length || reached < input.length; place++) {
        if (place === found.length) findMore();
        yield dataAt(place);
      }
    }
  }
  return new Segments();
}
