import type { UrlParts } from '../../../natives.ts';
import type { Compute } from '../../outcome.ts';

type Pair = [string, string];

/** `URL` and `URLSearchParams`, as thin shells around the host's parser. */
export function urlGlobals(compute: Compute): object {
  const owners = new WeakMap<URLSearchParams, URL>();

  class URLSearchParams {
    #own: Pair[];

    constructor(init: string | Iterable<Pair> | Record<string, string> = '') {
      if (typeof init !== 'object') this.#own = compute('parseQuery', String(init));
      else {
        const pairs = Symbol.iterator in init ? init : Object.entries(init);
        this.#own = Array.from(pairs, ([name, value]) => [String(name), String(value)]);
      }
    }

    get #pairs(): Pair[] {
      const url = owners.get(this);
      return url ? compute('parseQuery', partsOf(url).search) : this.#own;
    }

    set #pairs(pairs: Pair[]) {
      const url = owners.get(this);
      if (url) change(url, 'search', compute('formatQuery', pairs));
      else this.#own = pairs;
    }

    get size(): number {
      return this.#pairs.length;
    }

    get(name: string): string | null {
      return this.getAll(name)[0] ?? null;
    }

    getAll(name: string): string[] {
      return this.#pairs.filter(matching(name)).map(([, value]) => value);
    }

    has(name: string, value?: string): boolean {
      return this.#pairs.some(matching(name, value));
    }

    append(name: string, value: string): void {
      this.#pairs = [...this.#pairs, [String(name), String(value)]];
    }

    set(name: string, value: string): void {
      const pairs = this.#pairs;
      const first = pairs.findIndex(matching(name));
      const others = pairs.filter((pair) => !matching(name)(pair));
      this.#pairs = others.toSpliced(first < 0 ? others.length : first, 0, [String(name), String(value)]);
    }

    delete(name: string, value?: string): void {
      this.#pairs = this.#pairs.filter((pair) => !matching(name, value)(pair));
    }

    sort(): void {
      this.#pairs = this.#pairs.toSorted(([one], [other]) => Number(one > other) - Number(one < other));
    }

    forEach(visit: (value: string, name: string, all: this) => void): void {
      for (const [name, value] of this) visit(value, name, this);
    }

    keys(): Iterator<string> {
      return this.#pairs.map(([name]) => name).values();
    }

    values(): Iterator<string> {
      return this.#pairs.map(([, value]) => value).values();
    }

    entries(): Iterator<Pair> {
      return this.#pairs.map((pair): Pair => [...pair]).values();
    }

    [Symbol.iterator](): Iterator<Pair> {
      return this.entries();
    }

    toString(): string {
      return compute('formatQuery', this.#pairs);
    }

    get [Symbol.toStringTag](): string {
      return 'URLSearchParams';
    }
  }

  const parts = new WeakMap<URL, UrlParts>();
  const partsOf = (url: URL): UrlParts => parts.get(url) as UrlParts;
  const parse = (input: unknown, base: unknown): UrlParts | null =>
    compute('parseUrl', String(input), base === undefined ? null : String(base));
  const change = (url: URL, part: keyof UrlParts, value: unknown): void => {
    parts.set(url, compute('changeUrl', partsOf(url).href, part, String(value)));
  };

  class URL {
    #searchParams?: URLSearchParams;

    constructor(input: unknown, base?: unknown) {
      const parsed = parse(input, base);
      if (!parsed) throw new TypeError(`Invalid URL: ${input}`);
      parts.set(this, parsed);
    }

    static canParse(input: unknown, base?: unknown): boolean {
      return parse(input, base) !== null;
    }

    static parse(input: unknown, base?: unknown): URL | null {
      return URL.canParse(input, base) ? new URL(input, base) : null;
    }

    get searchParams(): URLSearchParams {
      this.#searchParams ??= new URLSearchParams();
      owners.set(this.#searchParams, this);
      return this.#searchParams;
    }

    toString(): string {
      return partsOf(this).href;
    }

    toJSON(): string {
      return partsOf(this).href;
    }

    get [Symbol.toStringTag](): string {
      return 'URL';
    }
  }

  for (const part of Object.keys(parse('about:blank', undefined) as UrlParts) as (keyof UrlParts)[]) {
    Object.defineProperty(URL.prototype, part, {
      get(this: URL) {
        return partsOf(this)[part];
      },
      set(this: URL, value: unknown) {
        change(this, part, value);
      },
    });
  }

  return { URL, URLSearchParams };
}

function matching(name: string, value?: string): (pair: Pair) => boolean {
  return (pair) => pair[0] === String(name) && (value === undefined || pair[1] === String(value));
}
