import { expect } from 'chai';
import { aglets } from '../../../../support/command.ts';
import { useServers } from '../../../../support/servers.ts';

describe('a key that is admitted again', () => {
  const start = useServers();
  const SITES = ['https://a.example/'];
  const LIMITED = { sites: SITES, excludePaths: ['/drafts/'], quota: 1000 };

  async function startLimited() {
    const [host, { server: guest }] = await Promise.all([start(), start()]);
    const key = guest.id;
    await host.server.trust(key, { sites: SITES, excludePaths: '/drafts/', bytesPerDay: 1000, domain: 'trusted' });
    const limits = () => {
      const { reads, bytes } = host.server.usage().find(({ owner }) => owner === key) ?? expect.fail('Not admitted.');
      return { sites: reads.sites, excludePaths: reads.excludePaths, quota: bytes.quota };
    };
    const run = (...args: string[]) => aglets(...args, '--data', host.options.data);
    return { host, key, limits, run };
  }

  it('keeps its sites, exclusions and quotas through untrust, but not its domain', async () => {
    const { host, key, limits, run } = await startLimited();
    await host.server.untrust(key);
    await host.server.untrust(key);
    expect((await run('trust', key, '--clones', '3', '--json')).json).to.include({ domain: 'sandbox' });
    expect(limits()).to.eql(LIMITED);
  });

  it('keeps them under fewer options, and loses them only when that is asked for', async () => {
    const { host, key, limits, run } = await startLimited();
    await host.server.trust(key);
    expect((await run('trust', key)).stdout).to.include('--site all');
    expect(limits()).to.eql(LIMITED);
    await run('trust', key, '--site', 'all');
    expect(limits()).to.eql({ ...LIMITED, sites: 'all' });
    await run('trust', key, '--reset');
    expect(limits()).to.eql({ sites: 'all', excludePaths: [], quota: 20 * 2 ** 30 });
  });

  it('adds a further exclusion to the earlier ones, and to those of the config file', async () => {
    const { host, key, limits } = await startLimited();
    await host.server.reload({ policy: { defaults: { excludePaths: '/staff/' } } });
    await host.server.trust(key, { excludePaths: '/old/' });
    expect(limits().excludePaths).to.eql(['/staff/', '/drafts/', '/old/']);
  });

  it("keeps them when it enters the config file, leaves it and comes back, and follows the file's own sites", async () => {
    const { host, key, limits } = await startLimited();
    for (const trust of [[{ key }], [], [{ key }]]) await host.server.reload({ trust });
    expect(limits()).to.eql(LIMITED);
    await host.server.reload({ trust: [{ key, sites: ['https://b.example/'] }] });
    expect(limits()).to.eql({ ...LIMITED, sites: ['https://b.example/'] });
    await host.server.reload({ trust: [{ key }] });
    expect(limits()).to.eql({ ...LIMITED, sites: 'all' });
  });
});
