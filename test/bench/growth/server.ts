import fs from 'node:fs';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { Run } from '../../support/command.ts';
import { thisBuild } from '../builds.ts';
import { cpuOf } from '../cpu.ts';
import { peakMbOf, residentMbOf } from '../memory.ts';

/** A server of the built command, in a process of its own. In a folder that it has used, it takes the same port again. */
export class Server {
  readonly folder: DataFolder;
  readonly #run: Run;
  readonly #command: string;
  readonly #portFile: string;
  #port?: number;

  constructor(folder: string, args: string[], build = thisBuild()) {
    this.folder = new DataFolder(folder);
    this.#command = build.command;
    this.#portFile = `${folder}.port`;
    const port = fs.existsSync(this.#portFile) ? fs.readFileSync(this.#portFile, 'utf8') : '0';
    this.#run = new Run([...args, '--data', folder, '--port', port, '--log-format', 'text'], {}, build.command);
  }

  /** Resolves once it is ready. */
  async port(): Promise<number> {
    if (this.#port === undefined) {
      this.#port = await this.#run.listening();
      fs.writeFileSync(this.#portFile, String(this.#port));
    }
    return this.#port;
  }

  /** What a command prints for its data folder. */
  async command(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await new Run([...args, '--data', this.folder.path], {}, this.#command).ended;
    if (status !== 0) throw new Error(`aglets ${args[0]} failed: ${stderr}`);
    return stdout.trim();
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
