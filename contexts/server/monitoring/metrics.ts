import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import type { Registry } from 'prom-client';
import { messageOf } from '../../../lib/error-record.ts';
import type { Metric, Sample } from '../../common/metric.ts';
import type { DataFolder } from '../data-folder.ts';
import type { Hooks } from '../hooks.ts';
import type { ServerOptions } from '../server-options.ts';

const LEAST_TOKEN_LENGTH = 16;
/** Of one metric. Beyond it the largest values are kept, so that no number of sites or owners floods Prometheus. */
const SERIES_LIMIT = 1000;

/** The process's own figures are gathered once, however many servers it runs, and only after a first scrape. */
let processMetrics: Registry | undefined;

/** What Prometheus scrapes, and the token with which it may do that and nothing else. */
export class Metrics {
  token: string;
  readonly #metrics: Metric[];
  readonly #warn: (text: string) => void;

  constructor(options: ServerOptions, folder: DataFolder, hooks: Hooks, warn: (text: string) => void) {
    const tokenOf = ({ metrics }: ServerOptions): string => readToken(metrics?.tokenFile ?? ownTokenFile(folder));
    this.token = tokenOf(options);
    this.#metrics = hooks.metrics;
    this.#warn = warn;
    hooks.onReload(['metrics'], (next) => {
      const token = tokenOf(next);
      return () => {
        this.token = token;
      };
    });
  }

  async scrape(): Promise<{ type: string; text: string }> {
    const { Counter, Gauge, Registry, collectDefaultMetrics } = await import('prom-client');
    if (!processMetrics) {
      processMetrics = new Registry();
      collectDefaultMetrics({ register: processMetrics, eventLoopMonitoringPrecision: 100 });
      // These are gauges with a counter's name, and each repeats another.
      for (const name of ['handles', 'requests', 'resources'])
        processMetrics.removeSingleMetric(`nodejs_active_${name}_total`);
    }
    const registry = Registry.merge([processMetrics]);
    const readings = await Promise.all(
      this.#metrics.map(async (metric) => ({ metric, samples: await this.#read(metric) })),
    );
    for (const { metric, samples } of readings) {
      if (samples.length === 0) continue;
      const labelNames = [...new Set(samples.flatMap(([labels]) => Object.keys(labels)))];
      const shape = { name: `aglets_${metric.name}`, help: metric.help, labelNames, registers: [registry] };
      const series = metric.name.endsWith('_total') ? new Counter(shape) : new Gauge(shape);
      for (const [labels, value] of samples) series.inc(labels, value);
    }
    return { type: registry.contentType, text: await registry.metrics() };
  }

  /** One that cannot be read is left out: the others are needed most when something is wrong. */
  async #read({ name, read }: Metric): Promise<Sample[]> {
    try {
      const value = await read();
      if (typeof value === 'number') return [[{}, value]];
      return value.length > SERIES_LIMIT
        ? value.sort(([, one], [, other]) => other - one).slice(0, SERIES_LIMIT)
        : value;
    } catch (error) {
      this.#warn(`The metric ${name} could not be read: ${messageOf(error)}`);
      return [];
    }
  }
}

function ownTokenFile(folder: DataFolder): string {
  const file = folder.file('metrics.token');
  if (!fs.statSync(file, { throwIfNoEntry: false })?.size)
    fs.writeFileSync(file, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600 });
  return file;
}

export function readToken(file: string): string {
  const advice = 'Make one with: openssl rand -hex 32';
  let token: string;
  try {
    token = fs.readFileSync(file, 'utf8').trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const remedy = code === 'EACCES' ? "Let the server's user read it." : advice;
    throw new Error(`The metrics token ${file} cannot be read (${code}). ${remedy}`);
  }
  if (token.length >= LEAST_TOKEN_LENGTH && /^[!-~]+$/.test(token)) return token;
  throw new Error(
    `The metrics token in ${file} must be one word of ${LEAST_TOKEN_LENGTH} characters or more. ${advice}`,
  );
}
