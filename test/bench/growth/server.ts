// Memory is read from /proc, so this needs Linux.
import fs from 'node:fs';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { Run } from '../../support/command.ts';
import { cpuOf } from '../cpu.ts';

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
    return cpuOf(this.#run.child.pid) * 1000;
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
    const status = fs.readFileSync(`/proc/${this.#run.child.pid}/status`, 'utf8');
    return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
  }
}
