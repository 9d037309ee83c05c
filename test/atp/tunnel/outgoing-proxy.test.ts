import { createServer, request as httpRequest } from 'node:http';
import { expect } from 'chai';
import { TlsSettings } from '../../../atp/connections/tls.ts';
import { needsOpenssl, newCertificate } from '../../support/certificates.ts';
import { useWebServers } from '../../support/indexing.ts';
import { failure, message, openSocket, startHost, stopAll, text } from '../support.ts';

/** Only the proxy knows where this name leads. */
const NAME = 'aglets.test';
const resolver = { resolve: async () => [], isPrivate: () => false };

describe("A tunnel behind the environment's proxy", () => {
  needsOpenssl();
  const listen = useWebServers();
  const environment = process.env;
  afterEach(() => {
    process.env = environment;
    return stopAll();
  });

  async function setUp({ isRefusing = false } = {}) {
    const tls = new TlsSettings();
    tls.replace(newCertificate({ names: `DNS:${NAME}` }));
    const { port } = await startHost({ tls });
    const asked = new Set<string>();
    const proxy = createServer((request, response) => {
      const { method, url, headers } = request;
      asked.add(`${method} ${url}`);
      if (isRefusing) return void response.writeHead(407).end();
      const onward = httpRequest({ host: '127.0.0.1', port, method, headers, agent: false }, (answer) =>
        answer.pipe(response.writeHead(200, answer.headers)),
      );
      request.pipe(onward).on('error', () => response.destroy());
    }).on('connect', ({ url }, socket) => {
      asked.add(`CONNECT ${url}`);
      socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(openSocket(port)).pipe(socket);
    });
    const origin = await listen(proxy);
    process.env = { HTTP_PROXY: origin, HTTPS_PROXY: origin };
    const { endpoint } = await startHost({ tls, resolver });
    const echo = async (url: string) => text(await (await endpoint.connect(url)).request(message('echo')));
    return { port, asked, echo };
  }

  it('goes through it, by HTTP and HTTPS', async () => {
    const { asked, echo } = await setUp();
    for (const scheme of ['http', 'https']) expect(await echo(`${scheme}://${NAME}/aglets`)).to.equal('echo');
    expect([...asked]).to.eql([`POST http://${NAME}/aglets/`, `CONNECT ${NAME}:443`]);
  });

  it('reaches loopback directly', async () => {
    const { port, asked, echo } = await setUp();
    expect(await echo(`http://127.0.0.1:${port}/`)).to.equal('echo');
    expect(asked.size).to.equal(0);
  });

  it('names the variable when the proxy refuses, or is not one', async () => {
    const { echo } = await setUp({ isRefusing: true });
    expect((await failure(echo(`http://${NAME}/`), 'unreachable')).message).to.match(/HTTP_PROXY names, answered 407/);
    process.env.HTTP_PROXY = 'socks5://127.0.0.1:1';
    expect((await failure(echo(`http://${NAME}/`), 'unreachable')).message).to.include('HTTP_PROXY is not the address');
  });
});
