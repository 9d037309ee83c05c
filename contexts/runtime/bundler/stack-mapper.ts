import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import type { ErrorRecord } from '../../../lib/error-record.ts';
import { BUNDLE_FILE, KERNEL_FILE } from './realm-names.ts';

const POSITION = new RegExp(`${BUNDLE_FILE}:(\\d+):(\\d+)`.replace('.', '\\.'), 'g');
const FRAME = /^\s+at /;
/** As in Node. More would bury the message of a recursion that never ends. */
const MAX_FRAMES = 10;

/** Makes stack traces point to the lines that an aglet's author wrote. */
export class StackMapper {
  readonly #source: string;
  #map?: TraceMap | null;

  constructor(sourceMap: string) {
    this.#source = sourceMap;
  }

  mapError(error: ErrorRecord): ErrorRecord {
    return {
      ...error,
      frames: error.frames && this.mapText(error.frames).split('\n', MAX_FRAMES).join('\n'),
      cause: error.cause && this.mapError(error.cause),
    };
  }

  /** Rewrites the bundle's frames in any text, and leaves out those of the framework and the engine. */
  mapText(text: string): string {
    if (!text.includes(BUNDLE_FILE) && !text.includes(KERNEL_FILE)) return text;
    return text
      .split('\n')
      .filter((line) => !FRAME.test(line) || line.includes(BUNDLE_FILE))
      .flatMap((line) => {
        const mapped = line.replace(
          POSITION,
          (place, row, column) => this.#original(Number(row), Number(column)) ?? place,
        );
        // A frame that the map lacks is in code of the bundler's own.
        return this.#map && mapped === line && FRAME.test(line) ? [] : [mapped];
      })
      .join('\n');
  }

  #original(line: number, column: number): string | undefined {
    try {
      if (this.#map === undefined) {
        this.#map = null;
        this.#map = new TraceMap(this.#source);
      }
      const original = this.#map && originalPositionFor(this.#map, { line, column: column - 1 });
      return original?.source ? `${original.source}:${original.line}:${original.column + 1}` : undefined;
    } catch {
      // The map is a visitor's data, and may be anything.
      return undefined;
    }
  }
}
