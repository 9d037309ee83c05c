/** Soft hyphens and zero-width spaces. */
const UNSEEN = /[\u00ad\u200b\u2060\ufeff]/g;
/** Lone spaces are most of the white space, and are left alone for speed. */
const UNTIDY_SPACE = / \s+|[^\S ]\s*/g;
const UNTIDY = / {2}|[^\S ]|[\u00ad\u200b\u2060]/;

/** As `tidy` does, but for the ends. */
export function foldSpace(text: string): string {
  if (text === '\n') return ' ';
  return UNTIDY.test(text) ? text.replace(UNSEEN, '').replace(UNTIDY_SPACE, ' ') : text;
}

/** A text with marked stretches, which stay on their words while the text is cleaned. */
export class MarkedText {
  text: string;
  /** In order: where a stretch starts, where it ends, where the next starts. */
  readonly #bounds: number[];
  readonly #lists: number[][];
  /** The text as it was when its white space was last known to be folded. */
  #folded?: string;

  /** `places` are further offsets, in order, and are kept up to date where they are. */
  constructor(text: string, bounds: number[] = [], places: number[] = []) {
    this.text = text;
    this.#bounds = bounds;
    this.#lists = [bounds, places].filter((list) => list.length > 0);
  }

  /** Spares `tidy` its search, for a text that is as `foldSpace` leaves it. */
  asFolded(): this {
    this.#folded = this.text;
    return this;
  }

  /** The pattern must be global. */
  replace(pattern: RegExp, by: string | ((match: string) => string)): this {
    if (this.text.search(pattern) < 0) return this;
    for (const places of this.#lists) this.#shift(places, pattern, typeof by === 'string' ? () => by : by);
    this.text = this.text.replace(pattern, by as string);
    return this;
  }

  /** Drops soft hyphens and zero-width spaces, and makes each run of white space one space, or none at either end. */
  tidy(): this {
    if (this.text !== this.#folded) this.replace(UNSEEN, '').replace(UNTIDY_SPACE, ' ');
    const [start, { length }] = [this.text.startsWith(' ') ? 1 : 0, this.text.trim()];
    for (const places of this.#lists) {
      for (let index = 0; index < places.length; index++)
        places[index] = Math.min(Math.max((places[index] as number) - start, 0), length);
    }
    this.text = this.text.trim();
    return this.asFolded();
  }

  /** Without the spaces at their ends, and joined where only a space parts them, so that markup alone changes nothing. */
  stretches(): [start: number, end: number][] {
    const stretches: [number, number][] = [];
    for (let index = 0; index < this.#bounds.length; index += 2) {
      let [start = 0, end = 0] = this.#bounds.slice(index, index + 2);
      if (this.text[start] === ' ') start++;
      if (this.text[end - 1] === ' ') end--;
      if (start >= end) continue;
      const last = stretches.at(-1);
      if (last && this.text.slice(last[1], start).trim() === '') last[1] = end;
      else stretches.push([start, end]);
    }
    return stretches;
  }

  #shift(places: number[], pattern: RegExp, by: (match: string) => string): void {
    let [next, growth] = [0, 0];
    for (const { index, 0: match } of this.text.matchAll(pattern)) {
      const { length } = by(match);
      for (; (places[next] ?? Number.POSITIVE_INFINITY) < index + match.length; next++) {
        places[next] = Math.min(places[next] as number, index + length) + growth;
      }
      growth += length - match.length;
    }
    for (; next < places.length; next++) places[next] = (places[next] as number) + growth;
  }
}
