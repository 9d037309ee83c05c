import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { deflateRawSync } from 'node:zlib';
import { expect } from 'chai';
import { AtpStatus } from '../../../atp/frames/status.ts';
import { MemoryBudget } from '../../../atp/links/memory-budget.ts';
import { eventually } from '../../support/scratch.ts';
import {
  failure,
  gate,
  message,
  okay,
  openSocket,
  readToEnd,
  startHost,
  startRawClient,
  stopAll,
  text,
} from '../support.ts';

const MB = 1_000_000;
const standsForMany = () => false;

async function expectService({ url }: { url: string }) {
  const link = await (await startHost()).endpoint.connect(url);
  expect(text(await link.request(message('next')))).to.equal('next');
}

describe('A server with many connections', () => {
  afterEach(stopAll);

  it("refuses an address's surplus in its own protocol, and takes more once some have closed", async () => {
    const server = await startHost({ limits: { maxSocketsPerAddress: 2 }, standsForMany });
    const [first] = [await startRawClient(server), await startRawClient(server)];
    const refusal = await failure((await startHost()).endpoint.connect(server.url), 'refused');
    expect(refusal.message).to.include('too many connections from your address');
    const page = await fetch(`http://127.0.0.1:${server.port}/`);
    expect([page.status, await page.text()].join()).to.match(/^503,.*from your address/);
    first.socket.destroy();
    await eventually(() => expectService(server));
  });

  it('sets no such limit on loopback, where a proxy may be', async () => {
    const server = await startHost({ limits: { maxSocketsPerAddress: 1 } });
    await startRawClient(server);
    await expectService(server);
  });

  it("drops an address's oldest unfinished handshake for a new one, and no finished one", async () => {
    const server = await startHost({ limits: { maxOpeningsPerAddress: 2, handshakeMs: 600_000 }, standsForMany });
    const settled = await startRawClient(server);
    const [oldest, younger] = [openSocket(server.port), openSocket(server.port)];
    await Promise.all([once(oldest, 'connect'), once(younger, 'connect')]);
    await Promise.all([readToEnd(oldest), expectService(server)]);
    settled.socket.write(settled.sealed(1));
    expect(text(await settled.readFrame())).to.equal('pay 1');
    expect(await readToEnd(younger.end('FETCH atp://h/ ATP/0.1\r\n\r\n'))).to.include('NOT AUTHENTICATED');
  });

  it('ends the fullest connection when unfinished frames together pass its memory', async () => {
    const server = await startHost({ limits: { maxBufferedBytes: 3 * MB, slowSenderMs: 600_000 } });
    const [large, small] = [await startRawClient(server), await startRawClient(server)];
    const frame = small.sealed(1, { body: Buffer.alloc(MB) });
    small.socket.write(frame.subarray(0, -1));
    large.socket.write(large.sealed(1, { body: Buffer.alloc(2.5 * MB) }).subarray(0, -1));
    expect(await readToEnd(large.socket)).to.equal('');
    small.socket.write(frame.subarray(-1));
    await eventually(() => expect(server.received.map(({ body }) => body.length)).to.deep.equal([MB]));
  });

  it('charges a compressed frame at its full size, before inflating it', async () => {
    const server = await startHost({ limits: { maxBufferedBytes: MB } });
    const { socket, sealed } = await startRawClient(server);
    const headers = { 'content-encoding': 'deflate', size: 2 * MB };
    socket.write(sealed(1, { headers, body: deflateRawSync(Buffer.alloc(2 * MB)) }));
    expect(await readToEnd(socket)).to.equal('');
    expect(server.received).to.be.empty;
    await expectService(server);
  });

  it('hangs up on a client that keeps asking and does not read', async () => {
    const answer = okay(randomBytes(MB));
    const server = await startHost({ handler: async () => answer, limits: { maxBufferedBytes: 5 * MB } });
    const { socket, sealed } = await startRawClient(server);
    socket.write(Buffer.concat(Array.from({ length: 40 }, (_, index) => sealed(index + 1))));
    await eventually(() => expect(server.received).to.have.length.above(5));
    expect((await readToEnd(socket)).length).to.be.below(30 * MB);
  });

  it('gives the room back, so that any amount may pass in turn', async () => {
    const server = await startHost({ limits: { maxBufferedBytes: MB, maxHandledBytes: MB } });
    const link = await (await startHost()).endpoint.connect(server.url);
    for (let round = 0; round < 10; round++) {
      for (const body of [randomBytes(MB / 4), Buffer.alloc(MB / 4)]) {
        expect(body.equals((await link.request(message(body))).body)).to.equal(true);
      }
    }
  });

  it('answers SERVICE_UNAVAILABLE while its handler holds too much for all of them', async () => {
    const done = gate();
    const server = await startHost({ handler: () => done.opened.then(() => okay()), limits: { maxHandledBytes: 150 } });
    const connect = async () => (await startHost()).endpoint.connect(server.url);
    const [first, second] = [await connect(), await connect()];
    const held = first.request(message('x'.repeat(100)));
    await eventually(() => expect(server.received).to.have.length(1));
    expect((await second.request(message('x'.repeat(100)))).status).to.equal(AtpStatus.SERVICE_UNAVAILABLE);
    done.open();
    await held;
    expect((await second.request(message('x'.repeat(100)))).status).to.equal(AtpStatus.OKAY);
  });
});

describe('A memory budget', () => {
  it('takes from the client that holds most, however it spreads that over connections', () => {
    const budget = new MemoryBudget(100);
    const evicted: string[] = [];
    const hold = (client: string, bytes: number) =>
      budget.open(client, () => evicted.push(`${client} ${bytes}`)).change(bytes);
    for (const bytes of [20, 25, 20]) hold('hoarder', bytes);
    hold('other', 40);
    expect(evicted).to.deep.equal(['hoarder 25']);
    expect(budget.heldBytes).to.equal(80);
  });
});
