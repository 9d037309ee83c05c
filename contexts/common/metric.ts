/** Read at each scrape. Labels must come from a bounded set: never an aglet's ID, a URL's path or a stranger's key. */
export interface Metric {
  /** Without the `aglets_` prefix. A name that ends in `_total` is a counter, and any other a gauge. */
  name: string;
  help: string;
  read(): number | Sample[] | Promise<number | Sample[]>;
}

export type Sample = [labels: Record<string, string>, value: number];

/** A scrape reads its metrics together, so those that come from one source can share one look at it. */
export function sharedLook<Value>(look: () => Promise<Value>): () => Promise<Value> {
  let current: Promise<Value> | undefined;
  return () => {
    current ??= look().finally(() => {
      current = undefined;
    });
    return current;
  };
}
