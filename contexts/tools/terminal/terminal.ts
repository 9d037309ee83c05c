import { createRequire } from 'node:module';
import { withIds } from '../../../atp/addresses/key-address.ts';

// Pages, aglets and other servers choose much of what is printed. None of it may steer the terminal.

const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Text that stays on its line. */
export function oneLine(text: string): string {
  return text.replace(/[\t\r\n]+/g, ' ').replace(UNSAFE, escaped);
}

/** Text that may have several lines. */
export function safeText(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === '\n' || character === '\t' ? character : escaped(character),
  );
}

export function print(text = ''): void {
  process.stdout.write(`${safeText(text)}\n`);
}

/** For words that may name servers: one that dials in is shown by its id. `print` leaves data as it is. */
export function say(text: string): void {
  print(withIds(text));
}

export function warn(text: string): void {
  printAside(withIds(text));
}

/** `print`, on standard error. */
export function printAside(text: string): void {
  process.stderr.write(`${safeText(text)}\n`);
}

/** Report one failure, and go on with the rest of the work. */
export function fail(text: string): void {
  warn(`error: ${text}`);
  exitStatus.set(1);
}

/** An object, so that a test which runs a command in its own process can take the status instead. */
export const exitStatus = {
  set(status: number): void {
    process.exitCode = status;
  },
};

/** The escapes that make text safe are JSON's own, so the value stays the same. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, process.stdout.isTTY ? 2 : undefined));
}

/** Print a JSON list that may be too long to hold. Nothing is printed if the first batch fails. */
export async function printJsonList(batches: AsyncIterable<unknown[]>): Promise<void> {
  let separator = '[';
  for await (const batch of batches) {
    process.stdout.write(separator + safeText(batch.map((item) => JSON.stringify(item)).join(',\n')));
    separator = ',\n';
  }
  print(separator === '[' ? '[]' : ']');
}

/** Latin letters and usual punctuation, which take one column each. */
const NARROW = /^[ -~\u00c0-\u024f\u2010-\u2027]*$/;
let stringWidth: typeof import('string-width').default | undefined;

/** In a terminal's columns. Loading the library takes some 40 ms, so that waits for a text that needs it. */
function widthOf(text: string): number {
  if (NARROW.test(text)) return text.length;
  stringWidth ??= createRequire(import.meta.url)('string-width').default as NonNullable<typeof stringWidth>;
  return stringWidth(text);
}

export function printTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => oneLine(withIds(cell))));
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  for (const row of cells)
    print(
      row
        .map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell)))
        .join('  ')
        .trimEnd(),
    );
}

/** For text that is safe already. */
export function bold(text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[1m${text}\x1b[22m` : text;
}

const PLAIN_PROGRESS_MS = 1000;

/** One line that keeps changing on a terminal; elsewhere, a line a second once the work has proved slow. */
export class ProgressLine {
  #lastShown = Date.now();

  /** Show what `work` says of its progress, until it ends. */
  static during<Result>(work: (show: (text: string) => void) => Promise<Result>): Promise<Result> {
    const line = new ProgressLine();
    return work((text) => line.show(text)).finally(() => line.clear());
  }

  show(text: string): void {
    if (process.stderr.isTTY)
      process.stderr.write(`\r\x1b[K${oneLine(text).slice(0, (process.stderr.columns || 80) - 1)}`);
    else if (Date.now() - this.#lastShown >= PLAIN_PROGRESS_MS) {
      this.#lastShown = Date.now();
      warn(oneLine(text));
    }
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
