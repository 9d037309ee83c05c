import fs from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { expect } from 'chai';
import { systemResolver } from '../../../atp/addresses/private-addresses.ts';
import { ProxySettings } from '../../../atp/connections/proxy-settings.ts';
import { TlsSettings } from '../../../atp/connections/tls.ts';
import { HEADER_SIZE_LIMIT, OutgoingHttp } from '../../../atp/http/outgoing-http.ts';
import { needsOpenssl, newCertificate } from '../../support/certificates.ts';
import { freePort } from '../../support/free-port.ts';
import { useWebServers } from '../../support/indexing.ts';
import { rejectionOf } from '../../support/scratch.ts';

/** As behind a firewall: it knows no outside name. */
const ADDRESSES: Record<string, string> = { 'self.test': '127.0.0.1' };
const resolver = {
  ...systemResolver,
  resolve: async (name: string) =>
    name in ADDRESSES ? [{ address: ADDRESSES[name], family: 4 }] : Promise.reject(new Error('ENOTFOUND')),
};

describe('outgoing HTTP', () => {
  needsOpenssl();
  const listen = useWebServers();
  const clients: OutgoingHttp[] = [];
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

  function clientWith({ proxy = '', tls = new TlsSettings(), isPublicOnly = false } = {}) {
    const address = proxy.replace('//', '//me:hunter2@');
    const proxies = new ProxySettings({ HTTP_PROXY: address, HTTPS_PROXY: address });
    const client = new OutgoingHttp({ tls, resolver, proxies }, { isPublicOnly });
    clients.push(client);
    return async (origin: string, signal = AbortSignal.timeout(10_000)) =>
      (await client.request({ origin, path: '/a?b', method: 'GET', headers: {}, signal })).body.text();
  }

  function secure(names: string, answer: RequestListener) {
    const { cert, key, authorities } = newCertificate({ names });
    const tls = new TlsSettings();
    tls.replace({ authorities });
    return { tls, server: https.createServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) }, answer) };
  }

  it('takes headers up to its limit', async () => {
    const sizes = [HEADER_SIZE_LIMIT - 1000, HEADER_SIZE_LIMIT + 1000];
    const origin = await listen(
      createServer((_, response) => response.setHeader('link', 'x'.repeat(sizes.shift() ?? 0)).end('body')),
    );
    const get = clientWith();
    expect(await get(origin)).to.equal('body');
    expect(await rejectionOf(get(origin))).to.include({ code: 'UND_ERR_HEADERS_OVERFLOW' });
  });

  it('believes the authorities that it has now', async () => {
    const { tls, server } = secure('IP:127.0.0.1', (_, response) =>
      response.setHeader('connection', 'close').end('body'),
    );
    const origin = (await listen(server)).replace('http', 'https');
    const get = clientWith({ tls });
    expect(await get(origin)).to.equal('body');
    tls.replace({});
    expect(await rejectionOf(get(origin))).to.include({ code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' });
  });

  it('hands a plain request to the proxy, even over TLS, and has it use no cached copy', async () => {
    const { tls, server } = secure('IP:127.0.0.1', ({ url, headers }, response) =>
      response.end([url, headers.host, headers['proxy-authorization'], headers['cache-control']].join(' ')),
    );
    const get = clientWith({ tls, proxy: (await listen(server)).replace('http', 'https') });
    expect(await get('http://far.test')).to.equal(`http://far.test/a?b far.test Basic ${btoa('me:hunter2')} no-cache`);
  });

  it("tunnels HTTPS, checks the server's certificate, and keeps the proxy's password from it", async () => {
    const { tls, server } = secure('DNS:far.test', ({ url, headers }, response) =>
      response.end(`${url} ${headers['proxy-authorization']}`),
    );
    const { port } = new URL(await listen(server));
    const tunnels: unknown[] = [];
    const proxy = createServer().on('connect', ({ url, headers }, socket) => {
      tunnels.push(`${url} ${headers['proxy-authorization']}`);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      const onward = connect(Number(port), '127.0.0.1').on('error', () => {});
      socket
        .on('error', () => {})
        .pipe(onward)
        .pipe(socket);
    });
    const get = clientWith({ tls, proxy: await listen(proxy) });
    expect(await get('https://far.test')).to.equal('/a?b undefined');
    expect(tunnels).to.eql([`far.test:443 Basic ${btoa('me:hunter2')}`]);
    expect(await rejectionOf(get('https://other.test'))).to.include({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
  });

  it('fails only the requests that would go through a SOCKS proxy', async () => {
    const get = clientWith({ proxy: 'socks5://127.0.0.1:1' });
    expect(await get(await listen(createServer((_, response) => response.end('body'))))).to.equal('body');
    expect((await rejectionOf(get('https://far.test'))).message).to.include('HTTPS_PROXY is not the address');
  });

  it("never takes a proxy's refusal or absence for the server's answer", async () => {
    const refusing = createServer((_, response) =>
      response.writeHead(403, { 'proxy-status': 'p; error=http_request_denied' }).end(),
    );
    refusing.on('connect', (_, socket) => socket.end('HTTP/1.1 407 Sign In\r\n\r\n'));
    const [proxy, absent] = [await listen(refusing), `http://127.0.0.1:${await freePort()}`];
    const faultOf = async (through: string, origin: string) =>
      (await rejectionOf(clientWith({ proxy: through })(origin))).message;
    expect(await faultOf(proxy, 'http://far.test')).to.include(
      `${proxy}, which HTTP_PROXY names, answered 403 for far.test`,
    );
    expect(await faultOf(proxy, 'https://far.test')).to.include('HTTPS_PROXY names, answered 407: check the user name');
    for (const origin of ['http://far.test', 'https://far.test'])
      expect(await faultOf(absent, origin))
        .to.include('cannot be used: ECONNREFUSED')
        .and.not.include('hunter2');
  });

  it('gives up when it is told to, while the proxy keeps it waiting', async () => {
    const caller = new AbortController();
    const proxy = createServer().on('connect', (_, socket) => {
      socket
        .resume()
        .on('end', () => socket.end())
        .on('error', () => {});
      caller.abort(new Error('too late'));
    });
    const get = clientWith({ proxy: await listen(proxy) });
    expect((await rejectionOf(get('https://far.test', caller.signal))).message).to.equal('too late');
  });

  it('asks the proxy neither for loopback nor, where only public addresses will do, for a private one', async () => {
    const [proxy, own] = await Promise.all(
      ['proxy', 'own'].map((text) => listen(createServer((_, response) => response.end(text)))),
    );
    const [anywhere, publicOnly] = [false, true].map((isPublicOnly) => clientWith({ proxy, isPublicOnly }));
    const loopback = [own, own.replace('127.0.0.1', 'self.test')];
    const inner = ['http://wiki', 'http://wiki.internal'];
    for (const origin of loopback) expect(await anywhere(origin)).to.equal('own');
    for (const origin of inner) expect(await anywhere(origin)).to.equal('proxy');
    for (const origin of [...loopback, ...inner])
      expect(await rejectionOf(publicOnly(origin)), origin).to.include({ code: 'private-address' });
    expect(await publicOnly('http://far.test')).to.equal('proxy');
  });
});
