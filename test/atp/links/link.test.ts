import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { AtpStatus } from '../../../atp/frames/status.ts';
import { MAX_BODY_BYTES } from '../../../atp/limits.ts';
import { eventually } from '../../support/scratch.ts';
import { failure, gate, message, okay, startHost, startLinked, startRelay, stopAll, text } from '../support.ts';

describe('A link', () => {
  afterEach(stopAll);

  /** A server that answers nothing until `release` is called. */
  function holding() {
    const { open, opened } = gate();
    return { release: open, handler: () => opened.then(() => okay('late')) };
  }

  it('carries a request and its response, and names the peer at each end', async () => {
    const { server, client, link } = await startLinked({
      handler: async (_, { peer }) => ({ status: AtpStatus.MOVED, body: Buffer.from(JSON.stringify(peer)) }),
    });
    const request = { method: 'POST', context: 'lab', agentId: 'a1', body: Buffer.from('hello') };
    const response = await link.request(request);

    expect(server.received).to.deep.equal([request]);
    expect(response.status).to.equal(AtpStatus.MOVED);
    expect(JSON.parse(text(response))).to.deep.equal(client.peer);
    expect(link.peer).to.deep.equal(server.peer);
  });

  it('lets a handler ask its caller something before it answers', async () => {
    const { link } = await startLinked(
      { handler: (_, back) => back.request(message('which code?')) },
      { handler: async (request) => okay(`${text(request)} this code`) },
    );
    expect(text(await link.request(message()))).to.equal('which code? this code');
  });

  it('matches two thousand requests with responses that come in reverse order', async () => {
    const waiting: (() => void)[] = [];
    const { link } = await startLinked({
      handler: ({ body }) =>
        new Promise((resolve) => {
          if (waiting.unshift(() => resolve(okay(body))) === 2000) for (const answer of waiting) answer();
        }),
    });
    const numbers = Array.from({ length: 2000 }, (_, i) => String(i));
    expect((await Promise.all(numbers.map((n) => link.request(message(n))))).map(text)).to.deep.equal(numbers);
  });

  it('answers the first requests of a burst before it has taken up the last', async () => {
    let handled = 0;
    const { link } = await startLinked({
      handler: async () => {
        handled++;
        await new Promise(setImmediate);
        return okay(String(handled));
      },
    });
    const seen = await Promise.all(Array.from({ length: 60 }, async () => Number(text(await link.request(message())))));
    expect(seen[1]).to.be.below(40);
    expect(seen.at(-1)).to.equal(60);
  });

  it('sends what it has been given before its server closes in the same tick', async () => {
    const { server, client, link } = await startLinked();
    const texts = ['one', 'two', 'three'];
    const asked = texts.map((each) => failure(link.request(message(each)), 'closed'));
    await Promise.all([client.endpoint.close(), ...asked]);
    await eventually(() => expect(server.received.map(text)).to.deep.equal(texts), 10_000);
  });

  it('delivers bodies of every size and kind intact, and in the order sent', async () => {
    const { server, link } = await startLinked();
    const sizes = [3_000_000, 0, 65_519, 65_440, 40_000, 1535, 1536, 32_768, 1];
    const bodies = sizes.flatMap((size) => [Buffer.alloc(size, 'aglet '), randomBytes(size)]);
    const responses = await Promise.all(bodies.map((body) => link.request(message(body))));
    for (const [i, body] of bodies.entries()) {
      expect(body.equals(server.received[i].body) && body.equals(responses[i].body), `body ${i}`).to.equal(true);
    }
  });

  it('spends under 1.3 kB on a handshake and two exchanges, and little on text that compresses', async () => {
    const [server, client] = await Promise.all([startHost(), startHost()]);
    const { url, counts } = await startRelay(server.port);
    const link = await client.endpoint.connect(url);
    for (const word of ['one', 'two']) await link.request(message(word));
    expect(counts.bytes).to.be.below(1300);

    await link.request(message('aglet '.repeat(100_000)));
    expect(counts.bytes).to.be.below(5000);
  });

  it('shows the network nothing of a request or its answer, and the same request never twice alike', async () => {
    const [server, client] = await Promise.all([startHost(), startHost()]);
    const { url, overheard } = await startRelay(server.port);
    const link = await client.endpoint.connect(url);
    const request = { ...message('marzipan '.repeat(50)), context: 'pantry', agentId: 'butler' };
    for (let turn = 0; turn < 2; turn++) expect(text(await link.request(request))).to.include('marzipan');
    expect(Buffer.concat(overheard).toString('latin1'))
      .to.include('HELLO')
      .and.not.match(/marzipan|pantry|butler|MESSAGE/);
    const [firstAnswer, second, secondAnswer] = overheard.slice(-3);
    expect([firstAnswer, second].map((bytes) => bytes.includes(secondAnswer.subarray(100, 116)))).to.eql([
      false,
      false,
    ]);
  });

  it('answers INTERNAL_ERROR, briefly, for a handler that throws', async () => {
    const { link } = await startLinked({ handler: () => expect.fail('broken'.repeat(1000)) });
    const response = await link.request(message());
    expect(response.status).to.equal(AtpStatus.INTERNAL_ERROR);
    expect(text(response)).to.include('broken').and.have.lengthOf.at.most(200);
  });

  it('refuses what it cannot send, and stays usable', async () => {
    const { server, link } = await startLinked();
    await failure(link.request({ ...message(), body: new Uint8Array(MAX_BODY_BYTES + 1) }), 'too-large');
    for (const flaw of [{ method: 'HELLO' }, { method: 'get' }, { context: 'a b' }, { agentId: 'a\r\nseq:9' }]) {
      await failure(link.request({ ...message(), ...flaw }), 'bad-request');
    }
    expect(text(await link.request(message('fine')))).to.equal('fine');
    expect(server.received).to.have.length(1);
  });

  it('answers INTERNAL_ERROR in place of an oversized response', async () => {
    const { link } = await startLinked({ handler: async () => okay('x'.repeat(501)), limits: { maxBodyBytes: 500 } });
    expect(await link.request(message())).to.include({ status: AtpStatus.INTERNAL_ERROR });
  });

  it('gives up on a request at its time limit, and ignores the late answer', async () => {
    const { handler, release } = holding();
    const { link } = await startLinked({ handler }, { limits: { requestMs: 20 } });
    expect((await failure(link.request(message()), 'timeout')).message).to.include('did not answer MESSAGE');
    release();
    expect(text(await link.request(message(), { timeoutMs: 5000 }))).to.equal('late');
  });

  it('stays open while a request is outstanding, and is closed once idle', async () => {
    const limits = { idleMs: 100 };
    const { link } = await startLinked({ handler: () => sleep(300, okay()), limits }, { limits });
    await link.request(message(), { timeoutMs: Number.POSITIVE_INFINITY });
    await sleep(300);
    await failure(link.request(message()), 'closed');
  });

  it('rejects outstanding requests when the peer goes away', async () => {
    const { server, link } = await startLinked({ handler: holding().handler });
    await Promise.all([failure(link.request(message()), 'closed'), server.endpoint.close()]);
  });

  it('bounds the requests that it has outstanding', async () => {
    const { handler, release } = holding();
    const { link } = await startLinked({ handler }, { limits: { maxRequestsInFlight: 1 } });
    const first = link.request(message());
    await failure(link.request(message()), 'busy');
    release();
    await first;
    await link.request(message());
  });

  for (const limits of [{ maxRequestsInFlight: 2 }, { maxBytesInFlight: 10 }]) {
    it(`answers SERVICE_UNAVAILABLE beyond ${Object.keys(limits)}, and recovers`, async () => {
      const { handler, release } = holding();
      const { link } = await startLinked({ handler, limits });
      const send = () => link.request(message('12345'));
      const admitted = [send(), send()];
      expect(await send()).to.include({ status: AtpStatus.SERVICE_UNAVAILABLE });
      release();
      await Promise.all(admitted);
      expect(await send()).to.include({ status: AtpStatus.OKAY });
    });
  }
});
