import { expect } from 'chai';
import { aglets } from '../../../support/command.ts';
import { siteFiles, startPair } from '../../../support/indexing.ts';
import { useServers } from '../../../support/servers.ts';

describe('aglets search', () => {
  const start = useServers(after);
  let data: string;
  const search = (...args: string[]) => aglets('search', '--data', data, ...args);
  const totalOf = async (...args: string[]) => (await search('--json', ...args)).json.total;

  before(async () => {
    const { operator, host, indexer } = await startPair(start, siteFiles(3));
    data = indexer.options.data;
    await operator.watch(host.url);
    await operator.sync();
  });

  it('takes exclusions without quotes, in any place and with any minus', async () => {
    expect(await totalOf('-p0', 'first', '-p1', '--limit', '5')).to.equal(1);
    expect(await totalOf('first', '-html')).to.equal(0);
    expect(await totalOf('first　－p0')).to.equal(2);
  });

  it('refuses a misspelt option, unless it follows --', async () => {
    expect(await search('first', '--limt', '5')).to.include({ status: 2 });
    expect(await totalOf('--', '--first')).to.equal(3);
  });

  it('finds a word that was pasted with a soft hyphen', async () => {
    expect(await totalOf('fi\u00ADrst')).to.equal(3);
  });

  it('says how to get the next results, while there are any', async () => {
    expect((await search('first', '--limit', '2')).stdout).to.contain('For more, use --offset 2');
    expect((await search('first', '--limit', '2', '--offset', '2')).stdout).not.to.contain('For more');
  });
});
