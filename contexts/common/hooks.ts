import type { ServerOptions } from '../server/server-options.ts';
import { Closers } from './closers.ts';
import type { CommandTable } from './control-protocol.ts';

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

/** Checks new options and throws if they will not do, changing nothing. Returns how to put them in force. */
type Reloader = (next: ServerOptions) => (() => unknown) | Promise<() => unknown>;

/** Where the parts of a server say how they stop, reload and are measured. */
export class Hooks {
  phase: 'starting' | 'running' | 'stopping' = 'starting';
  readonly closers = new Closers();
  readonly reloaders: { keys: (keyof ServerOptions)[]; prepare: Reloader }[] = [];
  readonly metrics: Metric[] = [];
  /** Each gives a word for `/healthz` while its part does not work. */
  readonly healthChecks: (() => Promise<string | undefined>)[] = [];
  /** Commands of the program that runs the server, besides the server's own. */
  readonly commands: CommandTable = {};

  onStop(close: () => unknown): void {
    this.closers.add(close);
  }

  /** These options can change while the server runs. `prepare` is called at every reload. */
  onReload(keys: (keyof ServerOptions)[], prepare: Reloader): void {
    this.reloaders.push({ keys, prepare });
  }

  measure(metric: Metric): void {
    this.metrics.push(metric);
  }
}
