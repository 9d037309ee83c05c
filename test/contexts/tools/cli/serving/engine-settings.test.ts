import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { builtFile } from '../../../../../contexts/common/package-files.ts';

/** The number that this code prints in a process with a site. */
function printedBy(code: string): number {
  const script = `
    import { once } from 'node:events';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { pathToFileURL } from 'node:url';
    import { Worker } from 'node:worker_threads';
    const { suitEngineTo } = await import(pathToFileURL(process.argv[1]));
    suitEngineTo({ inForce: { sites: [{}] } });
    ${code}`;
  const module = builtFile('contexts/tools/cli/serving/engine-settings.js');
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script, module]));
}

describe('A web host', () => {
  it('gives its heap back after a burst', () => {
    const mbGivenBack = printedBy(`
      globalThis.burst = Array.from({ length: 1e6 }, (_, index) => ({ index }));
      const { heapTotal } = process.memoryUsage();
      globalThis.burst = undefined;
      await once(new Worker('', { eval: true, execArgv: [] }), 'exit');
      await sleep(200);
      console.log((heapTotal - process.memoryUsage().heapTotal) / 1e6);`);
    expect(mbGivenBack).to.be.above(40);
  });

  it('watches its threads once, however often its settings are reloaded', () => {
    const reload = 'suitEngineTo({ inForce: { sites: [{}] } });';
    expect(printedBy(`${reload.repeat(3)} console.log(process.listenerCount('worker'));`)).to.equal(1);
  });
});
