import { expect } from 'chai';
import { aglets, useRuns } from '../../../support/command.ts';
import { eventually, scratchFolder } from '../../../support/scratch.ts';

describe('the commands for ports', function () {
  this.timeout(90_000);
  const start = useRuns();

  async function serve(...flags: string[]) {
    const data = scratchFolder();
    const server = start(['serve', '--data', data, '--port', '0', ...flags]);
    const url = `atp://127.0.0.1:${await server.listening()}`;
    const { id } = (await aglets('id', '--data', data, '--json')).json;
    return { server, url, id, run: (...args: string[]) => aglets(...args, '--data', data) };
  }

  it('post by name, set aside, retry, and collect posts and the sample aglet from another server', async () => {
    const repository = await serve();
    const [office, user] = await Promise.all([1, 2].map(() => serve('--repository', repository.url)));
    if (!office || !user) throw new Error('No servers');
    await Promise.all([
      repository.run('trust', office.id),
      repository.run('trust', user.id),
      office.run('trust', user.id),
    ]);
    expect((await office.run('port', 'open', 'jobs', '--register')).stdout).to.include('registered at');
    await user.run('post', 'jobs', '{"text": "\\u001b[2J"}');
    await user.server.untilPrinted(/is set aside/);
    expect((await user.run('outbox')).stdout).to.match(/set-aside +The port "jobs" takes no posts from/);

    await office.run('port', 'open', 'jobs', '--sender', user.id, '--collector', user.id);
    await user.run('outbox', 'retry', '--set-aside');
    await user.run('create', 'sample-aglets/errand.ts', '--init', '"jobs"');
    await eventually(async () => {
      expect((await office.run('ports', '--json')).json.ports[0]).to.include({
        posts: 1,
        aglets: 1,
        isRegistered: true,
      });
    });
    const collected = await user.run('collect', 'jobs');
    expect([collected.status, collected.stdout]).to.deep.equal([0, '{"text":"\\u001b[2J"}\n']);
    await user.server.untilPrinted(/Collected by atp:/);
    expect((await user.run('post', 'jobs')).status).to.equal(2);
  });
});
