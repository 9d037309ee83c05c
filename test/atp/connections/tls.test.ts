import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { type TlsMaterial, TlsSettings } from '../../../atp/connections/tls.ts';
import { OutgoingHttp } from '../../../atp/http/outgoing-http.ts';
import { needsOpenssl, newCertificate } from '../../support/certificates.ts';
import { failure, message, openSocket, readToEnd, startHost, stopAll, text } from '../support.ts';

function settingsWith(material: TlsMaterial) {
  const settings = new TlsSettings();
  settings.replace(material);
  return settings;
}

describe('ATP over TLS', () => {
  needsOpenssl();
  afterEach(stopAll);
  let good: ReturnType<typeof newCertificate>;
  let trusting: TlsSettings;
  before(() => {
    good = newCertificate();
    trusting = settingsWith({ authorities: good.authorities });
  });

  it('serves atps, a tunnel in HTTPS, HTTPS and plain ATP on one port', async () => {
    const { port, received } = await startHost({ tls: settingsWith(good) });
    const { endpoint } = await startHost({ tls: trusting });
    const body = randomBytes(600_000);
    for (const place of ['atps://127.0.0.1', 'atps://localhost', 'https://127.0.0.1', 'atp://127.0.0.1']) {
      const link = await endpoint.connect(`${place}:${port}`);
      expect(body.equals((await link.request({ ...message(body), context: 'lab' })).body), place).to.equal(true);
    }
    expect(received.map(({ context }) => context)).to.eql(['lab', 'lab', 'lab', 'lab']);
    const web = new OutgoingHttp({ tls: trusting });
    const post = { origin: `https://127.0.0.1:${port}`, path: '/', headers: {}, body: 'echo' };
    const echo = web.request({ ...post, method: 'POST', signal: AbortSignal.timeout(30_000) });
    expect(await echo.then(({ body }) => body.text()).finally(() => web.close())).to.equal('echo');
  });

  it('says what is wrong with a certificate, and sends nothing', async () => {
    const [misnamed, expired] = [newCertificate({ names: 'DNS:other.example' }), newCertificate({ days: 0 })];
    await sleep(1000);
    const authorities = [...misnamed.authorities, ...expired.authorities];
    const { endpoint } = await startHost({ tls: settingsWith({ authorities }) });
    for (const [material, advice] of [
      [good, '--tls-ca'],
      [misnamed, 'is not for 127.0.0.1'],
      [expired, 'has expired'],
      [{}, 'use atp:// or http://'],
    ] as const) {
      const { port, received } = await startHost({ tls: settingsWith(material) });
      for (const scheme of ['atps', 'https']) {
        const error = await failure(endpoint.connect(`${scheme}://127.0.0.1:${port}`), 'unreachable');
        expect(error.message).to.include(advice);
      }
      expect(received).to.eql([]);
    }
  });

  it('can refuse all that comes without TLS', async () => {
    const { port, url } = await startHost({ tls: settingsWith({ ...good, isOnly: true }) });
    const { endpoint } = await startHost({ tls: trusting });
    expect((await failure(endpoint.connect(url), 'refused')).message).to.include('Use atps://');
    expect(await readToEnd(openSocket(port).end('GET / HTTP/1.0\r\n\r\n'))).to.match(/^HTTP\/1.1 400 .*only TLS/s);
    expect(text(await (await endpoint.connect(`atps://127.0.0.1:${port}`)).request(message('hi')))).to.equal('hi');
  });

  it('drops a TLS handshake that stalls or is garbled, and keeps a finished one past the deadline', async () => {
    const { port } = await startHost({ tls: settingsWith(good), limits: { handshakeMs: 1000 } });
    const link = await (await startHost({ tls: trusting })).endpoint.connect(`atps://127.0.0.1:${port}`);
    const sockets = [Buffer.of(0x16, 3), Buffer.alloc(200, 0x16)].map((bytes) => {
      const socket = openSocket(port);
      socket.write(bytes);
      return socket;
    });
    await Promise.all(sockets.map(readToEnd));
    expect(text(await link.request(message('still here')))).to.equal('still here');
  });
});
