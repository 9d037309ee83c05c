import { expect } from 'chai';
import { aglets } from '../../../support/command.ts';
import { idsOn } from '../../../support/indexing.ts';
import { eventually } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { startVisit } from '../../runtime/services/policy/support.ts';

describe('the commands on visitors', () => {
  const start = useServers();

  it('change one setting at a time, show usage, and untrust with no server running', async () => {
    const { host, home, visit } = await startVisit(start, { sites: 'https://a.example/', clones: 4 });
    const run = (...args: string[]) => aglets(...args, '--data', host.options.data);
    const key = home.server.id;
    const id = String((await visit()).getAgletID());
    const [trusted, wrong] = await Promise.all([run('trust', key, '--aglets', '5'), run('trust', key, '--cpu', '50')]);
    expect(trusted.stdout).to.include('may read https://a.example/').and.include('--clones 4 --aglets 5');
    expect([wrong.status, wrong.stderr]).to.satisfy(
      ([status, text]: [number, string]) => status === 2 && text.includes('--cpu:'),
    );
    expect((await run('usage')).stdout)
      .to.include(key)
      .and.include('1 / 5');

    await host.stop();
    expect((await run('untrust', key, '--json')).json.aglets[0]).to.include({ id, outcome: 'kept' });
    await host.start();
    await eventually(async () => expect(await idsOn(home)).to.eql([id]));
  });
});
