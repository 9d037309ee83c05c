import { randomBytes } from 'node:crypto';
import { deflateRawSync } from 'node:zlib';
import { expect } from 'chai';
import { DEFAULT_ATP_LIMITS, MAX_STRANGER_BODY_BYTES } from '../../../../atp/limits.ts';
import { Workload } from '../../../../atp/links/workload.ts';
import { Message } from '../../../../lib/message.ts';
import { readToEnd, startRawClient, stopAll } from '../../../atp/support.ts';
import { eventually } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { expectFailure, witness } from '../../../support/witness.ts';

const LARGE = 4 * MAX_STRANGER_BODY_BYTES;

describe('a large body', () => {
  const start = useServers();
  afterEach(stopAll);

  it("ends a stranger's connection, whether it is announced, compressed or passed off as a response", async () => {
    const { url, port } = (await start()).server;
    const plain = randomBytes(LARGE);
    const packed = {
      headers: { 'content-encoding': 'deflate', size: LARGE },
      body: deflateRawSync(Buffer.alloc(LARGE)),
    };
    const response = { ...packed, start: { status: 100 }, headers: { ...packed.headers, re: 1 } };
    for (const draft of [{ body: plain }, packed, response]) {
      const { socket, sealed } = await startRawClient({ url, port });
      const records = sealed(1, draft);
      socket.write(records.subarray(0, 2 + records.readUInt16BE()));
      expect(await readToEnd(socket)).to.equal('');
    }
  });

  it('gets through as the first request of an admitted owner, in its order, and others are told how to be admitted', async () => {
    const [host, home] = await Promise.all([start({ domain: 'trusted' }), start()]);
    const there = await witness(host, { note: '(this.seen ??= []).push(m.getArg().length); m.sendReply(this.seen);' });
    const aglet = home.context.getAgletProxy(host.url, there.getAgletID());
    const note = (length: number) => aglet.sendMessage(new Message('note', 'x'.repeat(length)));
    await expectFailure(note(LARGE), 'SecurityException', 'aglets trust');
    await host.trust(home);
    expect(await Promise.all([note(LARGE), note(1)])).to.eql([[LARGE], [LARGE, 1]]);
  });

  it('gets through as the first post', async () => {
    const [host, home] = await Promise.all([start(), start()]);
    await host.trust(home);
    const port = host.context.getPort<string>('inbox');
    await port.open('anyone');
    await home.context.getPort('inbox', host.url).post('x'.repeat(LARGE));
    await eventually(async () => expect((await port.take())?.value).to.have.length(LARGE));
  });
});

describe('the room for requests that are being worked on', () => {
  const { maxBytesInFlight, maxHandledBytes } = DEFAULT_ATP_LIMITS;

  it('is left to others by one key, however many connections it has', () => {
    const workload = new Workload(DEFAULT_ATP_LIMITS);
    workload.change('greedy', maxBytesInFlight);
    expect(workload.objectionTo('greedy', 1, true)).to.include('your key');
    expect(workload.objectionTo('other', LARGE, true)).to.equal(undefined);
  });

  it('is left to admitted peers, and to first requests, by strangers', () => {
    const workload = new Workload(DEFAULT_ATP_LIMITS);
    workload.change('stranger', maxHandledBytes / 4);
    expect(workload.objectionTo('stranger', 1, false)).to.include('this server');
    expect(workload.objectionTo('newcomer', 2000, false)).to.equal(undefined);
    expect(workload.objectionTo('friend', LARGE, true)).to.equal(undefined);
  });
});
