import crypto from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { expect } from 'chai';
import { useServers } from '../support/servers.ts';

// A peer that follows docs/reference/wire.md and docs/reference/stored-data.md, and shares no code with the server.
// Other tests have the same code at both ends, and so would not notice a change that cuts off the servers of an
// earlier version.

const text64 = (bytes: Uint8Array) => Buffer.from(bytes).toString('base64url');
const bytes64 = (text: string) => Buffer.from(text, 'base64url');
const sha256 = (text: string) => crypto.createHash('sha256').update(text).digest('base64url');
const rawKey = (key: crypto.KeyObject) => key.export({ format: 'der', type: 'spki' }).subarray(-32);
const publicKey = (crv: string, raw: Buffer) =>
  crypto.createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv, x: text64(raw) } });
const signed = (purpose: string, text: string) => Buffer.from(`aglets/1 ${purpose}\0${text}`);
const isSigned = (key: Buffer, purpose: string, text: string, signature: Buffer) =>
  crypto.verify(null, signed(purpose, text), publicKey('Ed25519', key.subarray(1)), signature);

/** One direction's records. */
class Records {
  #key: Buffer;
  #count = 0n;

  constructor(key: Buffer) {
    this.#key = key;
  }

  seal(content: Buffer) {
    const cipher = crypto.createCipheriv('aes-256-gcm', ...this.#next());
    const sealed = Buffer.concat([cipher.update(content), cipher.final(), cipher.getAuthTag()]);
    return Buffer.concat([Buffer.of(sealed.length >> 8, sealed.length & 255), sealed]);
  }

  open(sealed: Buffer) {
    const decipher = crypto.createDecipheriv('aes-256-gcm', ...this.#next()).setAuthTag(sealed.subarray(-16));
    return Buffer.concat([decipher.update(sealed.subarray(0, -16)), decipher.final()]);
  }

  #next(): [Buffer, Buffer] {
    const nonce = (count: bigint) => Buffer.from(count.toString(16).padStart(24, '0'), 'hex');
    const [key, count] = [this.#key, this.#count++];
    if (this.#count % 4096n === 0n)
      this.#key = crypto.createCipheriv('aes-256-gcm', key, nonce(2n ** 64n - 1n)).update(Buffer.alloc(32));
    return [key, nonce(count)];
  }
}

function newKey() {
  const pair = crypto.generateKeyPairSync('ed25519');
  return {
    id: text64(Buffer.concat([Buffer.of(0x10), rawKey(pair.publicKey)])),
    sign: (purpose: string, text: string) => text64(crypto.sign(null, signed(purpose, text), pair.privateKey)),
  };
}

const [first, owner, server, retired] = [newKey(), newKey(), newKey(), newKey()];
const notice = (signer: typeof owner, purpose: string, key: string) =>
  `${key}.0.${signer.sign(purpose, `${first.id}${key}0`)}`;
const succession = notice(first, 'succession', owner.id);
const certificate = [first.id, server.id, owner.sign('certificate', first.id + server.id)];

const ID = '0123456789abcdef';
const HOME = 'atp://127.0.0.1:1/';
const BUNDLE = JSON.stringify({
  format: 1,
  code: `(function (module, exports, require) {
    exports.default = class Adder extends require('aglets').Aglet {
      handleMessage(message) { message.sendReply(this.sum + message.getArg()); return true; }
    };
  })`,
  map: '{"version":3,"sources":[],"names":[],"mappings":""}',
});

function passportFor(host: string) {
  const grant = ['g', ID, 'Adder', HOME, 0, 0, sha256(BUNDLE), 'all', 'all', [host]];
  const written = (signature: string) => JSON.stringify([1, [grant, [...certificate, succession], signature]]);
  return written(server.sign('passport', written('')));
}

class Peer {
  /** The other end's owner key and store id. */
  destination = '';
  readonly socket: net.Socket;
  readonly #target: string;
  #unread = Buffer.alloc(0);
  #sealed = Buffer.alloc(0);
  #records?: { send: Records; receive: Records };
  #seq = 0;

  constructor(port: number) {
    this.#target = `atp://127.0.0.1:${port}/`;
    this.socket = net.connect(port, '127.0.0.1').on('data', (chunk) => {
      if (this.#records) this.#open(this.#records.receive, chunk);
      else this.#unread = Buffer.concat([this.#unread, chunk]);
    });
  }

  async shakeHands() {
    const ephemeral = crypto.generateKeyPairSync('x25519');
    const words = Buffer.from(`my-store ${succession} ${notice(owner, 'retirement', retired.id)}`);
    const ours = Buffer.concat([Buffer.of(2), rawKey(ephemeral.publicKey), ...certificate.map(bytes64), words]);
    const hello = `HELLO ${this.#target} ATP/0.1`;
    this.#write([hello, 'agent-system:Aglets', 'agent-language:JavaScript'], ours);

    const { body } = await this.#read();
    const theirs = body.subarray(64);
    const [theirOwner, theirServer] = [theirs.subarray(33, 66), theirs.subarray(66, 99)];
    const transcript = sha256(`${this.#target} ${text64(ours)} ${text64(theirs)}`);
    const certified = text64(theirOwner) + text64(theirServer);
    expect(isSigned(theirOwner, 'certificate', certified, theirs.subarray(99, 163))).to.equal(true);
    expect(isSigned(theirServer, 'listener', transcript, body.subarray(0, 64))).to.equal(true);
    this.#write([hello], bytes64(server.sign('dialler', transcript)));

    const { privateKey } = ephemeral;
    const secret = crypto.diffieHellman({ privateKey, publicKey: publicKey('X25519', theirs.subarray(1, 33)) });
    const recordsOf = (role: string) =>
      new Records(Buffer.from(crypto.hkdfSync('sha256', secret, transcript, `aglets/1 ${role} frames`, 32)));
    this.#records = { send: recordsOf('dialler'), receive: recordsOf('listener') };
    this.destination = `${text64(theirOwner)}/${theirs.subarray(163)}`;
  }

  /** Answers whatever the server asks meanwhile from `answers`. */
  async ask(method: string, fields: object, payload?: string, answers: Record<string, object> = {}) {
    const body = Buffer.from(JSON.stringify(fields) + (payload === undefined ? '' : `\n${payload}`));
    const seq = ++this.#seq;
    const head = [`${method} ${this.#target} ATP/0.1`, `seq:${seq}`, 'content-encoding:deflate', `size:${body.length}`];
    this.#write(head, deflateRawSync(body));
    for (;;) {
      const { start, headers, body } = await this.#read();
      if (headers.re === String(seq)) return { status: Number(start[1]), ...JSON.parse(String(body)) };
      const answer = Buffer.from(JSON.stringify(answers[start[0]]));
      this.#write(['ATP/0.1 100 OKAY', `re:${headers.seq}`], answer);
    }
  }

  async sayHello(times: number) {
    for (let turn = 0; turn < times; turn++)
      this.#write([`HELLO ${this.#target} ATP/0.1`, `seq:${++this.#seq}`], Buffer.of());
    for (let turn = 0; turn < times; turn++) expect((await this.#read()).start[1]).to.equal('100');
  }

  #write(lines: string[], body: Buffer) {
    const frame = Buffer.concat([Buffer.from([...lines, `content-length:${body.length}`, '', ''].join('\r\n')), body]);
    // A record may end anywhere in a frame.
    for (let at = 0; at < frame.length; at += 100) {
      const piece = frame.subarray(at, at + 100);
      this.socket.write(this.#records?.send.seal(piece) ?? piece);
    }
  }

  #open(records: Records, chunk: Buffer) {
    this.#sealed = Buffer.concat([this.#sealed, chunk]);
    while (this.#sealed.length >= 2 && this.#sealed.length >= 2 + this.#sealed.readUInt16BE()) {
      const end = 2 + this.#sealed.readUInt16BE();
      this.#unread = Buffer.concat([this.#unread, records.open(this.#sealed.subarray(2, end))]);
      this.#sealed = this.#sealed.subarray(end);
    }
  }

  async #read() {
    while (!this.#unread.includes('\r\n\r\n')) await once(this.socket, 'data');
    const end = this.#unread.indexOf('\r\n\r\n');
    const lines = this.#unread.toString('latin1', 0, end).split('\r\n');
    const headers = Object.fromEntries(lines.slice(1).map((line) => line.split(':')));
    const length = end + 4 + Number(headers['content-length'] ?? 0);
    while (this.#unread.length < length) await once(this.socket, 'data');
    const body = this.#unread.subarray(end + 4, length);
    this.#unread = this.#unread.subarray(length);
    return { start: lines[0].split(' '), headers, body: headers.size ? inflateRawSync(body) : body };
  }
}

describe('a peer that is written from the docs', () => {
  const start = useServers();

  it('hands over an aglet, talks to it, posts, and takes it back', async () => {
    const host = await start();
    const peer = new Peer(host.server.port);
    await peer.shakeHands();
    const passport = passportFor(host.server.id);
    expect(await peer.ask('ADMIT', { passport })).to.nested.include({ status: 301, 'error.name': 'SecurityException' });

    await host.server.trust(first.id);
    expect(await peer.ask('ADMIT', { passport }, undefined, { FETCH: { text: BUNDLE } })).to.eql({ status: 100 });
    const transfer = { destination: peer.destination, seq: 1, floor: 1 };
    const snapshot = JSON.stringify({ format: 1, state: '[[1],{"sum":2},40]' });
    const accepted = { status: 100, verdict: 'accepted' };
    expect(await peer.ask('DISPATCH', { ...transfer, hop: 1, passport, from: HOME }, snapshot)).to.eql(accepted);
    expect(await peer.ask('RESOLVE', transfer)).to.eql(accepted);
    expect(await peer.ask('RESOLVE', { ...transfer, seq: 2 })).to.include({ verdict: 'refused' });

    const ref = { id: ID, address: host.url, home: HOME, hop: 1 };
    const message = { id: ID, hop: 1, request: { op: 'message', kind: 'add', arg: '[2]', type: 0 } };
    expect(await peer.ask('MESSAGE', message)).to.eql({ status: 100, ref, reply: '[42]' });

    const inbox = host.context.getPort('inbox');
    await inbox.open('anyone');
    const post = { address: host.url, port: 'inbox', type: 'value' };
    const shown = sha256(passport).slice(0, 16);
    expect(await peer.ask('POST', { ...post, seq: 1, passport }, '["one"]')).to.eql({ status: 100 });
    for (const seq of [2, 2])
      expect(await peer.ask('POST', { ...post, seq, shown }, '["two"]')).to.eql({ status: 100 });
    const takes = [await inbox.take(), await inbox.take(), await inbox.take()];
    expect(takes.map((each) => each?.value)).to.eql(['one', 'two', undefined]);

    const gone = { ...ref, address: HOME, hop: 2 };
    const answers = { ADMIT: {}, DISPATCH: { verdict: 'accepted' } };
    expect(await peer.ask('RETRACT', { id: ID, hop: 1, to: HOME }, undefined, answers)).to.eql({
      status: 100,
      ref: gone,
    });
    expect(await peer.ask('MESSAGE', message)).to.eql({ status: 200, ref: gone });
    peer.socket.destroy();
  });

  it('stays in step as the keys are replaced', async () => {
    const peer = new Peer((await start()).server.port);
    await peer.shakeHands();
    for (let round = 0; round < 9; round++) await peer.sayHello(1000);
    peer.socket.destroy();
  });
});
