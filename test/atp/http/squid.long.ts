import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import os from 'node:os';
import { expect } from 'chai';
import { systemResolver } from '../../../atp/addresses/private-addresses.ts';
import { control } from '../../../contexts/tools/control/control-client.ts';
import { indexerRole } from '../../../contexts/tools/indexer/indexer-role.ts';
import { needsOpenssl, newCertificate } from '../../support/certificates.ts';
import { freePort } from '../../support/free-port.ts';
import { Operator, useWebServers } from '../../support/indexing.ts';
import { needs } from '../../support/needs.ts';
import { eventually } from '../../support/scratch.ts';
import { useServers } from '../../support/servers.ts';

const SQUID = '/usr/sbin/squid';
const KEY = 'abcdef0123456789';
/** Only the proxy knows the names. */
const resolver = { ...systemResolver, resolve: () => Promise.reject(new Error('ENOTFOUND')) };

describe('an indexer behind Squid', () => {
  needs(fs.existsSync(SQUID), 'Squid (apt-get install squid)');
  needsOpenssl();
  const start = useServers();
  const listen = useWebServers();
  const { env } = process;
  let stopSquid = async (): Promise<unknown> => undefined;
  afterEach(() => {
    process.env = env;
    return stopSquid();
  });

  /** As Debian sets it up, it opens tunnels only to the port for TLS. */
  async function startSquid(tlsPort: string) {
    const port = await freePort();
    // Started by root, it goes on as another user, who cannot read a scratch folder.
    const cwd = fs.mkdtempSync(`${os.tmpdir()}/aglets-squid-`);
    fs.chmodSync(cwd, 0o755);
    fs.writeFileSync(`${cwd}/hosts`, '127.0.0.1 site.test hooks.test banned.test\n');
    const settings = [
      `http_port 127.0.0.1:${port}`,
      `hosts_file ${cwd}/hosts`,
      ...[
        'dns_nameservers 127.0.0.1',
        'visible_hostname squid.test',
        'pinger_enable off',
        'shutdown_lifetime 0 seconds',
      ],
      ...['pid_filename none', 'access_log none', 'cache_log /dev/null', 'netdb_filename none'],
      ...[`acl tls port ${tlsPort}`, 'http_access deny CONNECT !tls'],
      ...['acl known dstdomain -n site.test hooks.test', 'http_access allow known', 'http_access deny all'],
    ];
    fs.writeFileSync(`${cwd}/squid.conf`, settings.join('\n'));
    const squid = spawn(SQUID, ['-N', '-n', `test${port}`, '-f', `${cwd}/squid.conf`], { stdio: 'ignore' });
    const exit = once(squid, 'exit').then(() => fs.rmSync(cwd, { recursive: true }));
    stopSquid = () => (squid.kill() ? exit : Promise.resolve());
    await eventually(() => once(connect(port, '127.0.0.1').end(), 'connect'));
    return `http://127.0.0.1:${port}`;
  }

  it('crawls past its cache, posts through its tunnels, and takes no refusal of its own for a page', async () => {
    const posts: string[] = [];
    let text = 'walrus';
    const answer: RequestListener = ({ method, url = '' }, response) => {
      if (method === 'POST') posts.push(url);
      if (method === 'GET' && url !== '/' && url !== `/${KEY}.txt`) return void response.writeHead(404).end();
      response.writeHead(200, { 'content-type': 'text/html', 'cache-control': 'max-age=3600' });
      response.end(url === '/' ? text : KEY);
    };
    const { ca, cert, key } = newCertificate({ names: 'DNS:hooks.test' });
    const secure = https.createServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) }, answer);
    const [plainPort, tlsPort] = [await listen(createServer(answer)), await listen(secure)].map(
      (at) => new URL(at).port,
    );
    const proxy = await startSquid(tlsPort);
    process.env = { ...env, http_proxy: proxy, https_proxy: proxy, no_proxy: 'none.test' };
    const indexer = await start({ resolver, tls: { ca: [ca] }, crawl: { delay: 0 } }, () => indexerRole());
    const operator = new Operator(indexer.options.data);
    const { folder } = operator;
    const [site, banned] = ['site', 'banned'].map((name) => `http://${name}.test:${plainPort}/`);
    const hooks = `https://hooks.test:${tlsPort}`;

    const [watched] = await control(folder, 'watch', { sites: [site], schedule: 'manual' });
    expect(watched.error).to.equal(undefined);
    await operator.sync();
    text = 'narwhal';
    expect(await operator.sync()).to.include({ pages: 1, modified: 1 });

    await control(folder, 'addWebhook', { url: `${hooks}/hook`, scheme: 'hmac', since: 0 });
    const keyLocation = `${site}${KEY}.txt`;
    await control(folder, 'addIndexNow', { url: `${hooks}/indexnow`, site, key: KEY, keyLocation, since: 0 });
    await eventually(() => expect(posts).to.have.members(['/hook', '/indexnow']));

    await control(folder, 'watch', { sites: [banned], pull: true, schedule: 'manual' });
    const [{ error }] = await control(folder, 'sync', { sites: [banned], allowRemovals: false });
    expect(error).to.include(`the proxy ${proxy}, which http_proxy names, answered 403 for banned.test`);
  });
});
