import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { builtFile } from '../../../contexts/common/package-files.ts';
import { type ThreadOptions, WorkerThread } from '../../../contexts/common/worker-thread.ts';

const SCRIPT = `
  import { setTimeout as sleep } from 'node:timers/promises';
  import { serveJobs } from '${pathToFileURL(builtFile('contexts/common/worker-thread.js'))}';
  let count = 0;
  const jobs = {
    count: (ms = 0) => sleep(ms).then(() => ++count),
    slowToLoad: () => 'loaded',
    fail() { throw new Error('no'); },
    spin() { for (;;); },
    die: () => process.exit(1),
  };
  await serveJobs(jobs, (error) => error.message, (name) => name === 'slowToLoad' && sleep(400));
`;

describe('WorkerThread', () => {
  const closed = new Error('closed');
  const outcomes = (...jobs: Promise<unknown>[]) => Promise.all(jobs.map((job) => job.catch(({ message }) => message)));
  let folder: string;
  let thread: WorkerThread<Record<string, (ms?: number) => unknown>>;

  function open(options: Partial<ThreadOptions> = {}): void {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aglets-thread-'));
    const script = path.join(folder, 'jobs.mjs');
    fs.writeFileSync(script, SCRIPT);
    thread = new WorkerThread({ script, failed: Error, died: () => new Error('died'), ...options });
  }

  afterEach(async () => {
    await thread.abort(closed);
    fs.rmSync(folder, { recursive: true });
  });

  it('answers in order, past a failure, and finishes its jobs before it closes', async () => {
    open();
    const answers = outcomes(thread.run('count', 20), thread.run('fail'), thread.run('count'));
    expect(thread.backlog).to.equal(3);
    await thread.close(closed);
    expect([await answers, await outcomes(thread.run('count'))]).to.eql([[1, 'no', 2], ['closed']]);
  });

  it('rejects the jobs of a thread that dies, and starts another', async () => {
    open();
    expect(await outcomes(thread.run('count'), thread.run('die'), thread.run('count'))).to.eql([1, 'died', 'died']);
    expect(await thread.run('count')).to.equal(1);
  });

  it('stops a job at the time limit, which does not count its preparation', async () => {
    open({ timeLimit: { ms: 300, error: () => new Error('late') } });
    expect(await outcomes(thread.run('slowToLoad'), thread.run('spin'))).to.eql(['loaded', 'late']);
  });

  it('ends an idle thread, and a busy one when aborted', async () => {
    open({ idleMs: 10 });
    await thread.run('count');
    await sleep(30);
    expect(await thread.run('count')).to.equal(1);
    const spinning = outcomes(thread.run('spin'));
    await thread.abort(closed);
    expect(await spinning).to.eql(['closed']);
  });
});
