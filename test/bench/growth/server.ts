import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { Run } from '../../support/command.ts';
import { cpuOf } from '../cpu.ts';
import { peakMbOf, residentMbOf } from '../memory.ts';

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
    return residentMbOf(this.#run.child.pid);
  }

  peakMb(): number {
    return peakMbOf(this.#run.child.pid);
  }

  async stop(): Promise<void> {
    await this.#run.kill();
  }
}
