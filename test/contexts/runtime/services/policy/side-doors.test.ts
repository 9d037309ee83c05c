import { expect } from 'chai';
import type { AuditEntry } from '../../../../../contexts/runtime/store/tables/audit-entry.ts';
import { DataFolder } from '../../../../../contexts/server/data-folder.ts';
import { control } from '../../../../../contexts/tools/control/control-client.ts';
import { eventually } from '../../../../support/scratch.ts';
import { type TestServer, useServers } from '../../../../support/servers.ts';
import { expectFailure, play, witness } from '../../../../support/witness.ts';
import { startVisit } from './support.ts';

const portNamed = (name: string) => `this.getAgletContext().getPort('${name}')`;

async function audited({ options }: TestServer, event: string) {
  const entries: AuditEntry[] = [];
  await control(new DataFolder(options.data), 'audit', {}, undefined, (entry) => entries.push(entry as AuditEntry));
  return entries.filter((entry) => entry.event === event);
}

describe("A visitor's policy, on the less usual paths,", () => {
  const start = useServers();

  it('counts the posts in its ports as storage, until they are taken', async () => {
    const { host, home, visit, usage } = await startVisit(start, { storage: '100KB' });
    const aglet = await visit();
    await play(aglet, `await ${portNamed('one')}.open(); await ${portNamed('two')}.open();`);
    const [one, two] = ['one', 'two'].map((name) => home.context.getPort(name, host.url));
    await one.post('x'.repeat(60_000));
    await eventually(() => expect(usage().storage.used).to.be.above(60_000));
    await two.post('x'.repeat(60_000));
    await eventually(() => expect(home.events.map(({ text }) => text).join()).to.include('may store 100 KB'));

    await play(aglet, `await ${portNamed('one')}.take();`);
    await eventually(async () => expect(await two.countUndelivered()).to.equal(0));
    await play(aglet, `await ${portNamed('two')}.take();`);
    await eventually(() => expect(usage().storage.used).to.be.below(10_000));
  });

  it('keeps its outbox within bounds inside one turn too', async () => {
    const [host, home] = await Promise.all([start({ limits: { backlogCount: 5 } }), start()]);
    await host.trust(home, { domain: 'trusted' });
    const aglet = await (await witness(home)).dispatch(host.url);
    const flood = `let n = 0; try { for (; n < 50; n++) await ${portNamed('own')}.post(n); } catch {} return n;`;
    await play(aglet, `await ${portNamed('own')}.open();`);
    expect(await play(aglet, flood)).to.equal(5);
    await eventually(async () =>
      expect(await play(aglet, `return ${portNamed('own')}.countUndelivered()`)).to.equal(0),
    );
    expect(await play(aglet, flood)).to.equal(5);
  });

  it('charges and logs what it says in an exception or in its text', async () => {
    const { host, visit, usage } = await startVisit(start);
    const aglet = await visit();
    await expectFailure(play(aglet, `throw new Error('x'.repeat(5000))`), 'MessageException');
    expect(usage().bytes.used).to.be.above(5000);
    await play(aglet, `this.setText('a page')`);
    await aglet.getAgletInfo();
    expect((await audited(host, 'answered')).map(({ detail }) => detail)).to.include.members([
      'an exception',
      'its text',
    ]);
  });

  it('charges and logs its listings and retracts on other servers', async () => {
    const { host, home, visit, trust } = await startVisit(start);
    const aglet = await visit();
    const list = `await this.getAgletContext().getAgletProxiesAt('${home.url}');`;
    const retract = `await this.getAgletContext().retractAglet('${home.url}', '${'1'.repeat(16)}').catch(() => {});`;
    await play(aglet, list + retract);
    expect((await audited(host, 'messaged')).map(({ detail }) => detail)).to.eql(['list', 'retract']);
    await trust({ bytesPerDay: 1 });
    await expectFailure(
      play(host.context.getAgletProxy(host.url, aglet.getAgletID()), list),
      'MessageException',
      'a day',
    );
  });
});
