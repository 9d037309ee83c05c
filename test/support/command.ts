import { type ChildProcessWithoutNullStreams, type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { builtFile } from '../../contexts/common/package-files.ts';
import { eventually } from './scratch.ts';

/** The built `aglets` command, running in a process of its own. */
export class Run {
  stdout = '';
  stderr = '';
  /** Null until it has ended, and if a signal ended it. */
  status: number | null = null;
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<Run>;

  constructor(args: string[], options: SpawnOptionsWithoutStdio = {}) {
    this.child = spawn(process.execPath, [builtFile('contexts/tools/cli/main.js'), ...args], options);
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].setEncoding('utf8').on('data', (text) => {
        this[stream] += text;
      });
    }
    this.ended = once(this.child, 'close').then(([status]) => Object.assign(this, { status }));
  }

  get json() {
    return JSON.parse(this.stdout);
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

/** Run a command to its end. */
export function aglets(...args: string[]) {
  return new Run(args).ended;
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
