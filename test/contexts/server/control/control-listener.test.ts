import fs from 'node:fs';
import http from 'node:http';
import { expect } from 'chai';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { useServers } from '../../../support/servers.ts';

describe('the control listener', () => {
  const start = useServers();

  function statusOf(port: number | undefined, authorization?: string, more = {}, method = 'POST') {
    const headers = { 'content-type': 'application/json', ...(authorization && { authorization }), ...more };
    return new Promise((resolve, reject) => {
      http
        .request({ host: '127.0.0.1', port, path: '/list', method, headers, agent: false })
        .on('response', (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end();
    });
  }

  it('answers only a caller with the secret, and is not on the public port', async () => {
    const { options, server } = await start();
    const { port, secret } = new DataFolder(options.data).controlAddress() ?? {};

    expect(await statusOf(port, `Bearer ${secret}`)).to.equal(200);
    for (const wrong of [undefined, 'Bearer', `Bearer ${secret}x`]) expect(await statusOf(port, wrong)).to.equal(401);
    expect(await statusOf(server.port, `Bearer ${secret}`)).to.equal(404);
  });

  it('refuses whatever a web page could send, even with the secret', async () => {
    const { port, secret } = new DataFolder((await start()).options.data).controlAddress() ?? {};
    const statusWith = (headers: object, method?: string) => statusOf(port, `Bearer ${secret}`, headers, method);
    for (const headers of [
      { origin: 'https://page.example' },
      { origin: 'null' },
      { origin: `http://127.0.0.1:${port}` },
      { 'sec-fetch-site': 'cross-site' },
      { host: `page.example:${port}` },
      { host: 'localhost.page.example' },
    ]) {
      expect(await statusWith(headers), JSON.stringify(headers)).to.equal(403);
    }
    expect(await statusWith({ origin: 'https://page.example' }, 'OPTIONS')).to.equal(403);
    for (const type of ['text/plain', 'text/plain; application/json', 'application/x-www-form-urlencoded']) {
      expect(await statusWith({ 'content-type': type })).to.equal(415);
    }
    expect(await statusWith({ host: `localhost:${port}` })).to.equal(200);
  });

  it("keeps the secret for the folder's owner, and only while it runs", async () => {
    const { options, server } = await start();
    const file = new DataFolder(options.data).file('control.json');
    expect(fs.statSync(file).mode & 0o777).to.equal(0o600);
    await server.stop();
    expect(fs.existsSync(file)).to.equal(false);
  });
});
