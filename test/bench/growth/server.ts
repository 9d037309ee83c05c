// CPU time and memory are read from /proc, so this needs Linux.
import fs from 'node:fs';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { Run } from '../../support/command.ts';

const TICK_MS = 10;

/** A server of the built command, in a process of its own. */
export class Server {
  readonly folder: DataFolder;
  readonly #run: Run;

  constructor(folder: string, args: string[]) {
    this.folder = new DataFolder(folder);
    this.#run = new Run([...args, '--data', folder, '--port', '0', '--log-format', 'text']);
  }

  /** Resolves once it is ready. */
  port(): Promise<number> {
    return this.#run.listening();
  }

  cpuMs(): number {
    // After the name in brackets, fields 12 and 13 are the user and system times.
    const [user, system] = this.#read('stat').replace(/.*\) /, '').split(' ').slice(11, 13).map(Number);
    return (user + system) * TICK_MS;
  }

  residentMb(): number {
    return this.#megabytes('VmRSS');
  }

  peakMb(): number {
    return this.#megabytes('VmHWM');
  }

  async stop(): Promise<void> {
    await this.#run.kill();
  }

  #megabytes(field: string): number {
    return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(this.#read('status'))?.[1]) * 1024) / 1e6;
  }

  #read(file: string): string {
    return fs.readFileSync(`/proc/${this.#run.child.pid}/${file}`, 'utf8');
  }
}
