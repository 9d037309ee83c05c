import { expect } from 'chai';
import { useRuns } from '../../support/command.ts';
import { scratchFolder } from '../../support/scratch.ts';

describe('a Node that cannot require ES modules, as 22.11', () => {
  const run = useRuns();

  it('is refused by the command, before a server starts', async () => {
    const env = { ...process.env, NODE_OPTIONS: '--no-experimental-require-module' };
    const { status, stderr } = await run(['serve', '--port', '0', '--data', scratchFolder()], { env }).ended;
    expect(stderr).to.match(/^error: Aglets needs Node 20.19, 22.12, 24 or later/);
    expect(status).to.equal(1);
  });
});
