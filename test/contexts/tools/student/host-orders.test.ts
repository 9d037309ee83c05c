import path from 'node:path';
import { expect } from 'chai';
import { compileAglet } from '../../../../contexts/runtime/bundler/compile.ts';
import { AgletRun } from '../../../../contexts/tools/student/aglet-run.ts';
import { ThrowawayNetwork } from '../../../../contexts/tools/student/throwaway-network.ts';
import { eventually, scratchFolder } from '../../../support/scratch.ts';

describe('An order to a host of aglets run', () => {
  const shown: string[] = [];
  let network: ThrowawayNetwork;
  let agletRun: AgletRun;
  const after = async (...lines: string[]) => {
    shown.length = 0;
    for (const line of lines) await agletRun.send(line);
    return shown;
  };

  beforeEach(async () => {
    network = await ThrowawayNetwork.start({ folder: scratchFolder(), size: 2, properties: {}, sites: [] });
    agletRun = new AgletRun(network, {
      showHosts() {},
      show: ({ type, text }) => ['output', 'fault'].includes(type) && shown.push(text),
      say: (_, text) => shown.push(text),
    });
    const bundle = await compileAglet(path.join(import.meta.dirname, 'aglets/survivor.ts'));
    await agletRun.play(bundle, undefined, true, new AbortController().signal);
  });
  afterEach(() => network.stop());

  it('crashes it with no word to its aglets, which come back with what they had answered', async () => {
    expect(await after('count', '/crash 2', 'count')).to.deep.equal(['Count: 1', 'crashes', 'Count: unknown']);
    await after('/restore host2');
    await eventually(() => expect(shown).to.deep.equal(['starts again', 'Back with 1, among 2']));
    expect(await after('count')).to.deep.equal(['Count: 2']);
  });

  it('cuts it off in both directions, while its aglets run on', async () => {
    for (const [index, host] of ['2', '1'].entries()) {
      expect(await after(`/cut ${host}`, 'count', '@Keeper add', `/restore ${host}`, 'count')).to.deep.equal([
        'is cut off',
        'Count: unknown',
        'is connected again',
        `Count: ${2 * index + 2}`,
      ]);
    }
  });

  it('takes orders in turn, and says why one makes no sense', async () => {
    await Promise.all(['/cut 2', '/crash 2', '/restore 2', '/crash 2'].map((line) => agletRun.send(line)));
    expect(await after('/crash 2', '/restore 1', '/cut 7', '/cut')).to.deep.equal([
      'host2 has crashed already.',
      'host1 is running and connected.',
      'This run has no host named "host7". There are: host1, host2.',
      'Say which host. There are: host1, host2.',
    ]);
    expect(await after('@Keeper add')).to.deep.equal(['Keeper is on host2, which has crashed. Bring it back first.']);
  });

  it("gives no other aglet what is typed while the oldest one's host is down, or on its way back", async () => {
    expect(await after('/crash 1', 'count')).to.deep.equal([
      'crashes',
      'Survivor is on host1, which has crashed. Bring it back first.',
    ]);
    await Promise.all([after('/restore 1'), agletRun.send('count')]);
    expect(shown).to.deep.equal(['starts again', 'Count: 1']);
  });
});
