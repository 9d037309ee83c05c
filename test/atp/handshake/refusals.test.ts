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
    type Sealer = Awaited<ReturnType<typeof startRawClient>>['sealed'];
    const flipped = (at: number) => (sealed: Sealer) => {
      const record = sealed(2);
      return record.with(at, (record.at(at) ?? 0) ^ 1);
    };
    const inflating = (actual: number, size: number) => (sealed: Sealer) =>
      sealed(2, { headers: { 'content-encoding': 'deflate', size }, body: deflateRawSync(Buffer.alloc(actual)) });

    for (const [what, secondFrame] of Object.entries({
      'an altered head': flipped(2),
      'an altered body': flipped(-17),
      'an altered tag': flipped(-1),
      'a record without content': () => Buffer.of(0, 16),
      'a frame without encryption': () => `MESSAGE atp://h/ ATP/0.1\r\nseq:2\r\n\r\n`.repeat(1000),
      'a replayed frame': (_: Sealer, first: Buffer) => first,
      'a frame out of order': (sealed: Sealer) => [sealed(2), sealed(3)][1],
      'a body over the limit, before it has all come': (sealed: Sealer) =>
        sealed(2, { body: Buffer.alloc(100_001) }).subarray(0, 70_000),
      'a body that would inflate beyond the limit': inflating(100_001, 100_001),
      'a small body that inflates beyond its declared size': inflating(1_000_000, 1000),
      'a large body that inflates beyond its declared size': inflating(1_000_000, 50_000),
    })) {
      it(`hangs up on ${what}, and goes on serving`, async () => {
        const server = await startHost({ limits: { maxBodyBytes: 100_000 } });
        const { socket, sealed, readFrame } = await startRawClient(server);
        const first = sealed(1);
        socket.write(first);
        expect(text(await readFrame())).to.equal('pay 1');

        socket.write(secondFrame(sealed, first));
        expect(await readToEnd(socket)).to.equal('');
        expect(server.received).to.have.length(1);
        const link = await server.endpoint.connect(server.url);
        expect(text(await link.request(message('next')))).to.equal('next');
      });
    }

    it('answers BAD_REQUEST to a relative target', async () => {
      const { socket, sealed, readFrame } = await startRawClient(await startHost());
      socket.write(sealed(1, { start: { method: 'FETCH', target: '/' } }));
      expect((await readFrame()).start).to.deep.equal({ status: AtpStatus.BAD_REQUEST });
    });

    it('acts on all that arrived before the client hung up', async () => {
      const server = await startHost();
      const { socket, sealed } = await startRawClient(server);
      socket.end(Buffer.concat([sealed(1), inflating(5_000_000, 5_000_000)(sealed), sealed(3)]));
      await readToEnd(socket);
      for (let tries = 0; server.received.length < 3 && tries < 500; tries++) await sleep(10);
      expect(server.received.map(({ body }) => body.length)).to.deep.equal([5, 5_000_000, 5]);
    });

    it('waits for a slow sender that keeps up the least rate, and no other', async () => {
      const server = await startHost({ limits: { slowSenderMs: 150, slowSenderBytes: 20 } });
      const { socket, sealed, readFrame } = await startRawClient(server);
      const frame = sealed(1, { body: Buffer.alloc(500) });
      for (let at = 0; at < frame.length; at += 30) {
        socket.write(frame.subarray(at, at + 30));
        await sleep(10);
      }
      expect((await readFrame()).body).to.have.length(500);

      socket.write(sealed(2).subarray(0, -1));
      expect(await readToEnd(socket)).to.equal('');
    });

    it('hangs up on a client that has stopped reading', async () => {
      const linkBack = gate<Link>();
      const handler: AtpHandler = async (_, link) => {
        linkBack.open(link);
        return okay();
      };
      const { socket, sealed } = await startRawClient(await startHost({ handler, limits: { idleMs: 300 } }));
      socket.write(sealed(1));
      const link = await linkBack.opened;
      const error = await failure(link.request(message(randomBytes(20_000_000))), 'closed');
      expect(error.message).to.include('stopped reading');
    });

    it('hangs up on a client that ignores its allowance of requests', async () => {
      const server = await startHost({ handler: async () => okay(), limits: { maxRequestsInFlight: 2 } });
      const { socket, sealed } = await startRawClient(server);
      socket.write(Buffer.concat(Array.from({ length: 50 }, (_, i) => sealed(i + 1))));
      await readToEnd(socket);
      expect(server.received).to.have.length(2);
    });
  });
});
