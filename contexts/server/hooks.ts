import { Closers } from '../common/closers.ts';
import type { CommandTable } from '../common/control-protocol.ts';
import type { Metric } from '../common/metric.ts';
import type { ServerOptions } from './server-options.ts';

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
