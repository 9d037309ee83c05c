/** A text with marked stretches, which stay on their words while the text is cleaned. */
export class MarkedText {
  text: string;
  /** In order: where a stretch starts, where it ends, where the next starts. */
  readonly #places: number[];

  constructor(text: string, places: number[] = []) {
    this.text = text;
    this.#places = places;
  }

  /** `bounds` count pieces, as the places count characters. */
  static join(pieces: string[], bounds: number[]): MarkedText {
    let [piece, length] = [0, 0];
    const places = bounds.map((bound) => {
      for (; piece < bound; piece++) length += (pieces[piece] as string).length;
      return length;
    });
    return new MarkedText(pieces.join(''), places);
  }

  /** The pattern must be global. */
  replace(pattern: RegExp, by: string | ((match: string) => string)): this {
    if (this.#places.length > 0) this.#shift(pattern, typeof by === 'string' ? () => by : by);
    this.text = this.text.replace(pattern, by as string);
    return this;
  }

  /** Drops soft hyphens, and makes each run of white space one space, or none at either end. */
  tidy(): this {
    // Lone spaces are most of the white space, and are left alone for speed.
    this.replace(/\u00ad/g, '').replace(/\s{2,}|[^\S ]/g, ' ');
    if (this.#places.length > 0) this.#shift(/^ | $/g, () => '');
    this.text = this.text.trim();
    return this;
  }

  /** Without the spaces at their ends, and joined where only a space parts them, so that markup alone changes nothing. */
  stretches(): [start: number, end: number][] {
    const stretches: [number, number][] = [];
    for (let index = 0; index < this.#places.length; index += 2) {
      let [start = 0, end = 0] = this.#places.slice(index, index + 2);
      if (this.text[start] === ' ') start++;
      if (this.text[end - 1] === ' ') end--;
      if (start >= end) continue;
      const last = stretches.at(-1);
      if (last && this.text.slice(last[1], start).trim() === '') last[1] = end;
      else stretches.push([start, end]);
    }
    return stretches;
  }

  #shift(pattern: RegExp, by: (match: string) => string): void {
    const places = this.#places;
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
