import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { expect } from 'chai';
import type { TappedFrame } from '../../../atp/frames/tap.ts';
import type { Link } from '../../../atp/transport.ts';
import { CONTENT_TYPE, MAX_ENVELOPE_BYTES } from '../../../atp/tunnel/envelope.ts';
import { useWebServers } from '../../support/indexing.ts';
import { eventually } from '../../support/scratch.ts';
import { failure, gate, type HostOptions, message, okay, startHost, stopAll, text } from '../support.ts';

/** Gives the answer's body, or a status of the proxy's own. */
type Conduct = (body: Buffer, pass: (body: Buffer) => Promise<Buffer>) => Promise<Buffer | number>;

async function post(port: number, body: Buffer | string) {
  const headers = { 'content-type': CONTENT_TYPE, connection: 'close' };
  return Buffer.from(await (await fetch(`http://127.0.0.1:${port}/`, { method: 'POST', headers, body })).arrayBuffer());
}

describe('ATP tunnelled through HTTP', () => {
  afterEach(stopAll);
  const listen = useWebServers();

  async function behindProxy(serverOptions?: HostOptions, clientOptions?: HostOptions) {
    const [server, client] = await Promise.all([startHost(serverOptions), startHost(clientOptions)]);
    const proxy = { conduct: ((body, pass) => pass(body)) as Conduct, seen: [] as Buffer[] };
    const origin = await listen(
      createServer(async (request, response) => {
        const answer = await buffer(request)
          .then((body) => {
            proxy.seen.push(body);
            return proxy.conduct(body, (passed) => post(server.port, passed));
          })
          .catch(() => 502);
        if (typeof answer === 'number') response.writeHead(answer).end('<h1>From the proxy</h1>');
        else response.writeHead(200, { 'content-type': CONTENT_TYPE }).end(answer);
      }),
    );
    const count = (pattern: RegExp) => proxy.seen.filter((body) => pattern.test(body.toString('latin1'))).length;
    const connect = (isRepeatable = false) => client.endpoint.connect(`${origin}/some/path`, { isRepeatable });
    return { server, client, proxy, count, connect };
  }

  it('carries many requests, both ways, on one handshake', async () => {
    const back = gate<Link>();
    const handler: HostOptions['handler'] = async ({ body }, link) => {
      back.open(link);
      return okay(body);
    };
    const { server, client, connect, count } = await behindProxy({ handler }, { limits: { tunnelHoldMs: 20 } });
    const link = await connect();
    const words = Array.from({ length: 50 }, (_, number) => `word ${number}`);
    expect((await Promise.all(words.map((word) => link.request(message(word))))).map(text)).to.eql(words);
    const reverse = await back.opened;
    expect(text(await reverse.request(message('unasked')))).to.equal('unasked');
    expect([link.peer, reverse.peer, count(/^OPEN/)]).to.eql([server.peer, client.peer, 1]);
    await client.endpoint.close();
    await failure(reverse.request(message()), 'closed');
  });

  it('acts once on each request, though the proxy loses, repeats and replays POSTs', async () => {
    const { server, proxy, connect } = await behindProxy();
    const link = await connect();
    let turn = 0;
    proxy.conduct = async (body, pass) => {
      const fault = turn++ % 7;
      if (fault === 1) return 502;
      if (fault === 2) void pass(proxy.seen[(turn * 5) % proxy.seen.length]).catch(() => {});
      if (fault === 4) await pass(body);
      const answer = await pass(body);
      return fault === 5 ? 504 : answer;
    };
    const bodies = [10, 700_000, 0, 300_000, 5, 6].map((size) => randomBytes(size));
    for (const body of bodies) expect(body.equals((await link.request(message(body))).body)).to.equal(true);
    expect(server.received.map(({ body }) => body.length)).to.eql(bodies.map(({ length }) => length));
  });

  it('gets nothing from a replay of a whole tunnel that has ended', async () => {
    const { server, client, proxy, connect } = await behindProxy({ limits: { tunnelHoldMs: 20 } });
    await (await connect()).request(message('pay 1'));
    await client.endpoint.close();
    const seen = (method: RegExp) => proxy.seen.filter((body) => method.test(String(body)));
    for (const body of seen(/^(OPEN|SEND)/)) await post(server.port, body);
    expect(String(await post(server.port, seen(/^POLL/)[1]))).to.include('signature does not match');
    expect(server.received).to.have.length(1);
  });

  it('ends the connection when a request is altered', async () => {
    const { server, proxy, connect } = await behindProxy();
    const link = await connect();
    await link.request(message());
    const flipped = (body: Buffer) => body.fill(body[body.length - 20] ^ 8, body.length - 20, body.length - 19);
    proxy.conduct = (body, pass) => pass(String(body).startsWith('SEND') ? flipped(body) : body);
    await failure(link.request(message('pay 1')), 'closed');
    expect(server.received).to.have.length(1);
  });

  it('shows a proxy nothing of the requests and their answers', async () => {
    const { proxy, connect } = await behindProxy();
    const answers: Buffer[] = [];
    proxy.conduct = async (body, pass) => {
      const answer = await pass(body);
      answers.push(answer);
      return answer;
    };
    const request = { ...message('marzipan'), context: 'pantry', agentId: 'butler' };
    expect(text(await (await connect()).request(request))).to.equal('marzipan');
    const overheard = Buffer.concat([...proxy.seen, ...answers]).toString('latin1');
    expect(overheard)
      .to.include('HELLO')
      .and.not.match(/marzipan|pantry|butler|MESSAGE/);
  });

  it('sends smaller pieces to a proxy that answers 413', async () => {
    const { proxy, connect } = await behindProxy();
    proxy.conduct = async (body, pass) => (body.length > 50_000 ? 413 : pass(body));
    const body = randomBytes(300_000);
    expect(body.equals((await (await connect()).request(message(body))).body)).to.equal(true);
  });

  it('says HELLO each time, unless the work can be repeated', async () => {
    const methods: string[] = [];
    const onFrame = ({ start }: TappedFrame) => 'method' in start && methods.push(start.method);
    const { connect } = await behindProxy({ onFrame });
    const link = await connect();
    await link.request(message());
    for (const isRepeatable of [false, true, false]) expect(await connect(isRepeatable)).to.equal(link);
    expect(methods.slice(2)).to.eql(['MESSAGE', 'HELLO', 'HELLO']);
  });

  for (const [status, advice] of [
    [502, 'is running'],
    [413, 'client_max_body_size'],
    [401, 'without a login'],
    [404, 'Check the path'],
  ] as const) {
    it(`takes a proxy's ${status} for no answer, and then gives no link`, async () => {
      const { proxy, connect } = await behindProxy({}, { limits: { tunnelRetryMs: 100 } });
      const link = await connect();
      proxy.conduct = async () => status;
      expect((await failure(connect(), 'unreachable')).message)
        .to.include(`HTTP ${status}`)
        .and.include(advice);
      await failure(link.request(message()), 'closed');
    });
  }

  it('forgets a tunnel whose dialler is silent, which then makes a new one unasked', async () => {
    const { server, proxy, connect, count } = await behindProxy({ limits: { tunnelHoldMs: 50, tunnelExpiryMs: 1000 } });
    const link = await connect();
    await link.request(message());
    const thaw = gate();
    proxy.conduct = (body, pass) => thaw.opened.then(() => pass(body));
    const id = /tunnel:(\S+)/.exec(String(proxy.seen[0]))?.[1];
    // A piece that does not fit is refused, and so does not keep the tunnel alive.
    const probe = `SEND / ATP/0.1\r\ntunnel:${id}\r\nat:999999\r\nack:0\r\n\r\n`;
    await eventually(async () => expect(String(await post(server.port, probe))).to.match(/^ATP\/0.1 302/));
    const renewed = connect();
    thaw.open();
    expect(text(await (await renewed).request(message('again')))).to.equal('again');
    expect(count(/^OPEN/)).to.equal(2);
  });

  it('counts tunnels as connections', async () => {
    const { server, connect } = await behindProxy({ limits: { maxConnections: 1 } });
    await connect();
    const error = await failure((await startHost()).endpoint.connect(`http://127.0.0.1:${server.port}`), 'refused');
    expect(error.message).to.include('too many connections');
  });

  it('refuses Java, unsigned, malformed and oversized POSTs in ATP', async () => {
    const { port, received } = await startHost();
    for (const [body, status] of [
      ['DISPATCH atp://h/ ATP/0.1\r\nagent-language:Java\r\n\r\n', 401],
      ['MESSAGE atp://h/ ATP/0.1\r\n\r\n', 500],
      ['', 300],
      ['{}\n', 300],
      [`OPEN / ATP/0.1\r\ntunnel:${'a'.repeat(22)}\r\n\r\n`, 300],
      ['x'.repeat(MAX_ENVELOPE_BYTES + 1), 300],
    ] as const) {
      expect(String(await post(port, body)), body.slice(0, 30)).to.include(`ATP/0.1 ${status} `);
    }
    expect(received).to.eql([]);
  });
});
