import { expect } from 'chai';
import type { AgletServer } from '../../../../contexts/server/aglet-server.ts';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { Hooks } from '../../../../contexts/server/hooks.ts';
import { startWithConsole } from '../../../../contexts/tools/console/start-with-console.ts';
import { control, controlIndexer, NoServer } from '../../../../contexts/tools/control/control-client.ts';
import { rejectionOf, scratchFolder } from '../../../support/scratch.ts';

describe('a command to a server', () => {
  const folder = new DataFolder(scratchFolder());
  let server: AgletServer;

  before(async () => {
    const hooks = new Hooks();
    hooks.commands.echo = async (args, { item }) => {
      await item(args);
      return args;
    };
    server = await startWithConsole({ data: folder.path, port: 0 }, undefined, hooks);
  });
  after(() => server.stop());

  it("gets long text whole, Unicode's line separators included", async () => {
    const args = { text: 'é\u2028\u2029\r\n'.repeat(50_000) };
    const items: unknown[] = [];
    expect(await control(folder, 'echo', args, undefined, (item) => items.push(item))).to.eql(args);
    expect(items).to.eql([args]);
  });

  it('does not blame the server for a fault of its own', async () => {
    const error = await rejectionOf(control(folder, 'echo', {}, undefined, () => expect.fail('Cannot print it.')));
    expect(error.message).to.equal('Cannot print it.');
  });

  it('tells too much input from a server that is not running', async () => {
    const error = await rejectionOf(control(folder, 'notify', { urls: ['x'.repeat(2 ** 26)] }));
    expect(error).not.to.be.instanceOf(NoServer);
    expect(error.message).to.include('Give it in parts');
  });

  it('names the kind of server that it needs', async () => {
    for (const place of [folder, new DataFolder(scratchFolder())])
      expect((await rejectionOf(controlIndexer(place, 'scouts', {}))).message).to.include('aglets indexer --data');
  });
});
