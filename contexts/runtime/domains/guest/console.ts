import { show } from '../../../../lib/printable.ts';
import type { GuestLink } from './guest-link.ts';

const MAX_LINE_LENGTH = 8000;
const MAX_INDENT = 40;
const MAX_ROWS = 100;

/** Each aglet has its own, although those in a realm share the `console`. */
interface Tallies {
  indent: number;
  counts: Map<string, number>;
  starts: Map<string, number>;
}

/** A `console` that writes to the log of whichever aglet is running. */
export function consoleWritingTo(running: () => GuestLink): object {
  const talliesByLink = new WeakMap<GuestLink, Tallies>();
  const tallies = (): Tallies => {
    const own = talliesByLink.get(running()) ?? { indent: 0, counts: new Map(), starts: new Map() };
    talliesByLink.set(running(), own);
    return own;
  };
  const write = (values: unknown[], level?: 'debug'): void => {
    const indent = Math.min(talliesByLink.get(running())?.indent ?? 0, MAX_INDENT);
    const text = indent > 0 ? format(values).replace(/^/gm, ' '.repeat(indent)) : format(values);
    running().report({ op: 'log', text: text.slice(0, MAX_LINE_LENGTH), level });
  };
  const log = (...values: unknown[]): void => write(values);
  const group = (...values: unknown[]): void => {
    if (values.length > 0) write(values);
    tallies().indent += 2;
  };
  const timeLog = (label = 'default', ...values: unknown[]): void => {
    const start = tallies().starts.get(label);
    if (start === undefined) log('%s: console.time was not called here. Its timers stay behind in a move.', label);
    else log('%s: %sms', label, Number((performance.now() - start).toFixed(3)), ...values);
  };
  return {
    log,
    info: log,
    warn: log,
    error: log,
    dir: log,
    trace: log,
    debug: (...values: unknown[]): void => write(values, 'debug'),
    assert(holds: unknown, ...values: unknown[]): void {
      if (!holds) log(values.length > 0 ? `Assertion failed: ${format(values)}` : 'Assertion failed');
    },
    table: (rows: unknown, columns?: string[]): void => log(isObject(rows) ? tableOf(rows, columns) : rows),
    group,
    groupCollapsed: group,
    groupEnd(): void {
      tallies().indent = Math.max(tallies().indent - 2, 0);
    },
    count(label = 'default'): void {
      const { counts } = tallies();
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log('%s: %d', label, counts.get(label));
    },
    countReset: (label = 'default'): void => void tallies().counts.delete(label),
    time: (label = 'default'): void => void tallies().starts.set(label, performance.now()),
    timeLog,
    timeEnd(label = 'default'): void {
      timeLog(label);
      tallies().starts.delete(label);
    },
    // As in Node, where the output is no terminal.
    clear(): void {},
  };
}

function format(values: unknown[]): string {
  const [first = '', ...rest] = values.map((value) => (typeof value === 'string' ? value : show(value)));
  const head = typeof values[0] === 'string' ? first.replace(/%[sdifoOj]/g, (mark) => rest.shift() ?? mark) : first;
  return [head, ...rest].join(' ');
}

function tableOf(data: object, columns?: string[]): string {
  const entries: [unknown, unknown][] =
    data instanceof Map ? [...data] : Object.entries(data instanceof Set ? [...data] : data);
  const rows = entries.slice(0, MAX_ROWS).map(([key, row]) => {
    // One with a text of its own, such as a proxy or a date, fills one cell.
    const hasCells = Array.isArray(row) || (isObject(row) && show(row).endsWith(' }') && !(row instanceof Map));
    return { key, cells: new Map<string, unknown>(hasCells ? Object.entries(row) : [['Values', row]]) };
  });
  const names = columns ?? [...new Set(rows.flatMap(({ cells }) => [...cells.keys()]))];
  const head = ['(index)', ...names];
  const body = rows.map(({ key, cells }) => [
    format([key]),
    ...names.map((name) => (cells.has(name) ? show(cells.get(name)) : '')),
  ]);
  const widths = head.map((name, column) => Math.max(name.length, ...body.map((row) => row[column]?.length ?? 0)));
  const lines = [head, ...body].map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  '));
  if (entries.length > MAX_ROWS) lines.push(`… ${entries.length - MAX_ROWS} more`);
  return lines.map((line) => line.trimEnd()).join('\n');
}

function isObject(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}
