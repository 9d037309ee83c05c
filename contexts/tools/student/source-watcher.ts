import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 100;
const SOURCE_FILE = /\.([cm]?[jt]sx?|json)$/;

/**
 * Notices when any of a build's files is saved. It polls by name, which works alike for editors that save by
 * renaming, for folders that are replaced, and on shared drives that send no events.
 */
export class SourceWatcher {
  readonly #readings = new Map<string, { read(): string; first: string }>();

  add(file: string): void {
    this.#watch(file, () => stampOf(file));
  }

  /** After a failed build the cure may be a new file, which nothing could import until now. */
  addNeighbours(): void {
    for (const folder of new Set(Array.from(this.#readings.keys(), (file) => path.dirname(file)))) {
      this.#watch(folder, () => listingOf(folder));
    }
  }

  /** Resolves once something has changed, and the editor has finished writing it. */
  async whenSaved(): Promise<void> {
    const readings = [...this.#readings.values()];
    const readAll = (): string => readings.map(({ read }) => read()).join('\n');
    while (readings.every(({ read, first }) => read() === first)) await sleep(POLL_MS);
    for (let last = ''; last !== readAll(); await sleep(POLL_MS)) last = readAll();
  }

  #watch(key: string, read: () => string): void {
    if (!this.#readings.has(key)) this.#readings.set(key, { read, first: read() });
  }
}

function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs } = fs.statSync(file);
    return `${ino} ${size} ${mtimeMs}`;
  } catch {
    return 'missing';
  }
}

/** Its source files, and its subfolders with the times at which they last gained or lost a file. */
function listingOf(folder: string): string {
  try {
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || SOURCE_FILE.test(entry.name)))
      .map((entry) => (entry.isDirectory() ? stampOf(path.join(folder, entry.name)) : entry.name))
      .join('/');
  } catch {
    return 'missing';
  }
}
