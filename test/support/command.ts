import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { builtFile } from '../../contexts/common/package-files.ts';
import { Outcome, runInProcess } from './in-process-command.ts';
import { eventually } from './scratch.ts';

/** The built `aglets` command, running in a process of its own. */
export class Run extends Outcome {
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<Run>;

  constructor(
    args: string[],
    options: SpawnOptionsWithoutStdio = {},
    command = builtFile('contexts/tools/cli/main.js'),
    node = process.execPath,
  ) {
    super();
    this.child = spawn(node, [command, ...args], options);
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].setEncoding('utf8').on('data', (text) => {
        this[stream] += text;
      });
    }
    this.ended = once(this.child, 'close').then(([status]) => Object.assign(this, { status }));
  }

  untilPrinted(pattern: RegExp) {
    return eventually(() => {
      const match = pattern.exec(this.stdout);
      if (!match) throw new Error(`${pattern} is not in: ${this.stdout}${this.stderr}`);
      return match;
    });
  }

  /** Resolves to a server's port once it is ready. */
  async listening() {
    return Number((await this.untilPrinted(/listening on atp:\/\/[^:]+:(\d+)/))[1]);
  }

  kill(signal: NodeJS.Signals = 'SIGTERM') {
    this.child.kill(signal);
    return this.ended;
  }
}

/** Run a command to its end, in a process of its own. */
export function spawnAglets(...args: string[]) {
  return new Run(args).ended;
}

/** These start servers, which listen for signals, or hold a database's lock, which would block a server here. */
const NEED_A_PROCESS = ['serve', 'indexer', 'up', 'pair', 'run', 'demo', 'backup', 'migrate'];

/** Run a command to its end, in this process if it can be. */
export async function aglets(...args: string[]): Promise<Outcome> {
  return NEED_A_PROCESS.includes(args[0]) ? spawnAglets(...args) : runInProcess(args);
}

/** Call it in a `describe`. Whatever it starts is ended after each test. */
export function useRuns() {
  const runs: Run[] = [];
  afterEach(() => Promise.all(runs.splice(0).map((run) => run.kill('SIGKILL'))));
  return (args: string[], options?: SpawnOptionsWithoutStdio) => {
    const run = new Run(args, options);
    runs.push(run);
    return run;
  };
}
