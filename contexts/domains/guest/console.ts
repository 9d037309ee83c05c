import { show } from '../../../lib/printable.ts';

const MAX_LINE_LENGTH = 8000;

/** A `console` whose every method writes one line of text. */
export function consoleWritingTo(write: (text: string, level?: 'debug') => void): object {
  const line = (values: unknown[]): string => format(values).slice(0, MAX_LINE_LENGTH);
  const log = (...values: unknown[]): void => write(line(values));
  const debug = (...values: unknown[]): void => write(line(values), 'debug');
  const assert = (holds: unknown, ...values: unknown[]): void => {
    if (!holds) log('Assertion failed:', ...values);
  };
  return { log, info: log, debug, warn: log, error: log, dir: log, table: log, trace: log, assert };
}

function format(values: unknown[]): string {
  const [first = '', ...rest] = values.map((value) => (typeof value === 'string' ? value : show(value)));
  const head = typeof values[0] === 'string' ? first.replace(/%[sdifoOj]/g, (mark) => rest.shift() ?? mark) : first;
  return [head, ...rest].join(' ');
}
