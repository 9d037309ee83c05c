import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { deflateRawSync } from 'node:zlib';
import { expect } from 'chai';
import { AtpStatus } from '../../../atp/frames/status.ts';
import type { AtpHandler, Link } from '../../../atp/transport.ts';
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

describe('A server facing a faulty client', () => {
  afterEach(stopAll);

  describe('before the handshake', () => {
    const java = 'agent-system:Aglets\r\nagent-language:Java\r\nContent-Encoding:\r\nContent-Length:200000';
    for (const [what, input, statusLine] of [
      ['a Java aglet', `DISPATCH atp://h/ ATP/0.1\r\n${java}\r\n\r\n${'x'.repeat(200_000)}`, '401 NOT IMPLEMENTED'],
      ["Java's own handshake", 'AUTH_START 0 AUTH/0.1\nDomains: lab\n.\n', '300 BAD REQUEST'],
      ['a request without one', 'FETCH atp://h/ ATP/0.1\r\n\r\n', '500 NOT AUTHENTICATED'],
      ['a large HELLO', 'HELLO atp://h/ ATP/0.1\r\ncontent-length:100000\r\n\r\n', '500 NOT AUTHENTICATED'],
      ['an empty HELLO', 'HELLO atp://h/ ATP/0.1\r\n\r\n', '500 NOT AUTHENTICATED'],
    ]) {
      it(`answers ${what} with ${statusLine}`, async () => {
        const { port, received } = await startHost();
        const answer = await readToEnd(openSocket(port).end(input));
        expect(answer.split('\r\n')).to.include.members([`ATP/0.1 ${statusLine}`, 'content-type:application/x-aglets']);
        expect(received).to.be.empty;
      });
    }

    it('hangs up on a caller that stalls', async () => {
      const { port } = await startHost({ limits: { handshakeMs: 30 } });
      for (const input of ['', 'HEL', 'HELLO atp://h/ ATP/0.1\r\n']) {
        const socket = openSocket(port);
        socket.write(input);
        expect(await readToEnd(socket)).to.equal('');
      }
    });
  });

  describe('after the handshake', () => {
    type Signer = Awaited<ReturnType<typeof startRawClient>>['signed'];
    const edited = (pattern: string | RegExp, replacement: string) => (signed: Signer) =>
      signed(2).toString().replace(pattern, replacement);
    const inflating = (actual: number, size: number) => (signed: Signer) =>
      signed(2, { headers: { 'content-encoding': 'deflate', size }, body: deflateRawSync(Buffer.alloc(actual)) });

    for (const [what, secondFrame] of Object.entries({
      'an altered body': edited('pay 1', 'pay 9'),
      'an altered method': edited('MESSAGE', 'RETRACT'),
      'an altered context': edited('/ ATP', '/lab ATP'),
      'an added header': edited('\r\n\r\n', '\r\nagent-id:a1\r\n\r\n'),
      'an unsigned frame': edited(/mac:.*\r\n/, ''),
      'a replayed frame': (signed: Signer) => signed(1),
      'a frame out of order': (signed: Signer) => signed(3),
      'a body over the limit': edited('content-length:5', 'content-length:100001'),
      'a body that would inflate beyond the limit': inflating(100_001, 100_001),
      'a small body that inflates beyond its declared size': inflating(1_000_000, 1000),
      'a large body that inflates beyond its declared size': inflating(1_000_000, 50_000),
    })) {
      it(`hangs up on ${what}, and goes on serving`, async () => {
        const server = await startHost({ limits: { maxBodyBytes: 100_000 } });
        const { socket, signed, readFrame } = await startRawClient(server);
        socket.write(signed(1));
        expect(text(await readFrame())).to.equal('pay 1');

        socket.write(secondFrame(signed));
        expect(await readToEnd(socket)).to.equal('');
        expect(server.received).to.have.length(1);
        const link = await server.endpoint.connect(server.url);
        expect(text(await link.request(message('next')))).to.equal('next');
      });
    }

    it('answers BAD_REQUEST to a relative target', async () => {
      const { socket, signed, readFrame } = await startRawClient(await startHost());
      socket.write(signed(1, { start: { method: 'FETCH', target: '/' } }));
      expect((await readFrame()).start).to.deep.equal({ status: AtpStatus.BAD_REQUEST });
    });

    it('acts on all that arrived before the client hung up', async () => {
      const server = await startHost();
      const { socket, signed } = await startRawClient(server);
      socket.end(Buffer.concat([signed(1), inflating(5_000_000, 5_000_000)(signed), signed(3)]));
      await readToEnd(socket);
      for (let tries = 0; server.received.length < 3 && tries < 500; tries++) await sleep(10);
      expect(server.received.map(({ body }) => body.length)).to.deep.equal([5, 5_000_000, 5]);
    });

    it('waits for a slow sender that keeps up the least rate, and no other', async () => {
      const server = await startHost({ limits: { slowSenderMs: 150, slowSenderBytes: 20 } });
      const { socket, signed, readFrame } = await startRawClient(server);
      const frame = signed(1, { body: Buffer.alloc(500) });
      for (let at = 0; at < frame.length; at += 30) {
        socket.write(frame.subarray(at, at + 30));
        await sleep(10);
      }
      expect((await readFrame()).body).to.have.length(500);

      socket.write(signed(2).subarray(0, -1));
      expect(await readToEnd(socket)).to.equal('');
    });

    it('hangs up on a client that has stopped reading', async () => {
      const linkBack = gate<Link>();
      const handler: AtpHandler = async (_, link) => {
        linkBack.open(link);
        return okay();
      };
      const { socket, signed } = await startRawClient(await startHost({ handler, limits: { idleMs: 300 } }));
      socket.write(signed(1));
      const link = await linkBack.opened;
      const error = await failure(link.request(message(randomBytes(20_000_000))), 'closed');
      expect(error.message).to.include('stopped reading');
    });

    it('hangs up on a client that ignores its allowance of requests', async () => {
      const server = await startHost({ handler: async () => okay(), limits: { maxRequestsInFlight: 2 } });
      const { socket, signed } = await startRawClient(server);
      socket.write(Buffer.concat(Array.from({ length: 50 }, (_, i) => signed(i + 1))));
      await readToEnd(socket);
      expect(server.received).to.have.length(2);
    });
  });
});
