import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { expect } from 'chai';
import { io } from 'socket.io-client';
import { Hooks } from '../../../../../contexts/common/hooks.ts';
import { Store } from '../../../../../contexts/runtime/store/store.ts';
import { AgletServer } from '../../../../../contexts/server/aglet-server.ts';
import {
  LINK_FRAGMENT,
  SIGN_IN_PATH,
  SIGNED_OUT,
  SOCKET_PATH,
} from '../../../../../contexts/tools/console/protocol.ts';
import { SignIns } from '../../../../../contexts/tools/console/server/sign-ins.ts';
import { PHONE, review, signInLink, useBrowser } from '../../../../support/browser.ts';
import { aglets, Run } from '../../../../support/command.ts';
import { eventually, scratchFolder } from '../../../../support/scratch.ts';
import { useServers } from '../../../../support/servers.ts';

const DAY_MS = 86_400_000;
const secretOf = (link: string) => link.split(LINK_FRAGMENT)[1];

function exchange(link: string, headers: Record<string, string> = {}) {
  const { origin } = new URL(link);
  const options = { method: 'POST', agent: false, headers: { origin, 'content-type': 'application/json', ...headers } };
  return new Promise<{ status?: number; token?: string }>((resolve, reject) => {
    const request = http.request(origin + SIGN_IN_PATH, options, async (response) => {
      const text = (await response.toArray()).join('');
      resolve({ status: response.statusCode, ...(response.statusCode === 200 && JSON.parse(text)) });
    });
    request.on('error', reject).end(JSON.stringify({ secret: secretOf(link) }));
  });
}

/** The answer to a call, or why the socket was refused. */
async function ask(link: string, token: unknown, headers: Record<string, string> = {}, name = 'about', args = {}) {
  const { origin } = new URL(link);
  const options = { path: SOCKET_PATH, transports: ['websocket'], forceNew: true, reconnection: false };
  const socket = io(origin, { ...options, auth: { token }, extraHeaders: { origin, ...headers } });
  try {
    await new Promise<void>((resolve, reject) => socket.on('connect', resolve).on('connect_error', reject));
    return await socket.emitWithAck('call', 1, name, args);
  } catch (error) {
    return (error as Error).message;
  } finally {
    socket.close();
  }
}

/** Listens on loopback until the test ends. */
function useListeners() {
  const servers: net.Server[] = [];
  afterEach(() => {
    for (const server of servers.splice(0)) server.close();
  });
  return async (server: net.Server, port = 0) => {
    servers.push(server.listen(port, '127.0.0.1'));
    await once(server, 'listening');
    return (server.address() as net.AddressInfo).port;
  };
}

describe("the console's sign-in", () => {
  const start = useServers();
  const listen = useListeners();

  it('gives one session for a link, and nothing without a session', async () => {
    const server = await start();
    const link = await signInLink(server.options.data);
    const tries = await Promise.all([exchange(link), exchange(link), exchange(link)]);
    expect(tries.map(({ status }) => status).sort()).to.eql([200, 401, 401]);
    const token = tries.find((each) => each.token)?.token;
    expect((await ask(link, token)).result).to.include({ id: server.server.id, role: 'server' });
    for (const wrong of [undefined, '', secretOf(link), [token]]) expect(await ask(link, wrong)).to.equal(SIGNED_OUT);
    for (const name of ['untrustworthy', 'consoleLink', 'takePosts', 'constructor'])
      expect((await ask(link, token, {}, name)).error.message).to.include('does not offer');
    expect((await ask(link, token, {}, 'act', { id: '0', op: 'message' })).error.message).to.include('must be one of');
  });

  it('refuses other sites, other ports and rebound names, even with the secret', async () => {
    const link = await signInLink((await start()).options.data);
    const rebound = `rebound.example:${new URL(link).port}`;
    const strangers: Record<string, string>[] = [
      { origin: 'https://example.org' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { origin: `http://${rebound}`, host: rebound },
    ];
    for (const headers of strangers) expect((await exchange(link, headers)).status).to.equal(403);
    const { token } = await exchange(link);
    for (const headers of strangers) expect(await ask(link, token, headers)).to.equal('websocket error');
    expect(await ask(link, token)).to.have.property('result');
  });

  it('serves its page under a strict policy, and sets no cookie', async () => {
    const link = await signInLink((await start()).options.data);
    const { headers, status } = await fetch(link);
    expect(status).to.equal(200);
    expect(headers.get('content-security-policy'))
      .to.include("default-src 'none'")
      .and.not.match(/unsafe|\*|https?:/);
    expect(headers.has('set-cookie')).to.equal(false);
  });

  it('signs everybody out when another program has taken its port', async () => {
    const server = await start();
    const link = await signInLink(server.options.data);
    const { token } = await exchange(link);
    await server.stop();
    await listen(net.createServer(), Number(new URL(link).port));
    await server.start();
    expect(await ask(await signInLink(server.options.data), token)).to.equal(SIGNED_OUT);
  });

  it('begins no work while its server is stopping', async () => {
    const [data, hooks] = [scratchFolder(), new Hooks()];
    const server = await AgletServer.start({ data, port: 0 }, undefined, hooks);
    try {
      const link = await signInLink(data);
      const { token } = await exchange(link);
      hooks.phase = 'stopping';
      expect(await ask(link, token)).to.eql({ isStopping: true });
    } finally {
      await server.stop();
    }
  });

  it('lets links and unused sessions expire', async () => {
    const store = new Store(path.join(scratchFolder(), 'aglets.db'));
    let now = 0;
    const sessions = new SignIns(store, () => now);
    const newSecret = async () => secretOf((await sessions.newLink()).url);
    const late = await newSecret();
    const [used, unused] = [await sessions.signIn(await newSecret()), await sessions.signIn(await newSecret())];
    now = 20 * DAY_MS;
    expect(sessions.resume(used as string)).to.be.a('string');
    expect(await sessions.signIn(late)).to.equal(undefined);
    await store.commit(() => {});
    now = 40 * DAY_MS;
    expect([used, unused].map((token) => Boolean(sessions.resume(token as string)))).to.eql([true, false]);
    await store.close();
  });

  it('is begun and ended by `aglets console`', async () => {
    const { data } = (await start()).options;
    const folder = scratchFolder({ browser: '#!/bin/sh\necho "$1" > "$0.url"\n' });
    const BROWSER = path.join(folder, 'browser');
    fs.chmodSync(BROWSER, 0o755);
    const run = (...args: string[]) =>
      new Run(['console', '--data', data, ...args], { env: { ...process.env, BROWSER } }).ended;

    const [asJson, printed] = await Promise.all([run('--json'), run('--no-open')]);
    expect(fs.readdirSync(folder)).to.eql(['browser']);
    await run();
    const opened = await eventually(() => fs.readFileSync(`${BROWSER}.url`, 'utf8'));
    const sessions = await Promise.all([asJson.json.url, printed.stdout, opened].map((link) => exchange(link.trim())));
    expect((await aglets('console', '--sign-out', '--data', data)).stdout).to.equal('Signed out 3 browsers.\n');
    expect(await ask(asJson.json.url, sessions[0].token)).to.equal(SIGNED_OUT);
  });

  describe('in a browser', () => {
    const { open, openConsole } = useBrowser();

    it('drops the secret from the address, outlasts a restart, and ends on request', async () => {
      const [server, neighbour] = await Promise.all([start({ domain: 'trusted' }), start()]);
      const page = await openConsole(server.options.data);
      expect(page.url()).to.match(/\/console\/#\/$/);
      const beside = await page.context().newPage();
      await beside.goto(await signInLink(neighbour.options.data));
      await beside.getByText(neighbour.server.url).waitFor();
      await beside.close();

      await server.stop();
      await page.getByText('The server cannot be reached').waitFor();
      await review(page, 'offline');
      await server.start();
      await server.create(`import { Aglet } from 'aglets'; export default class Newcomer extends Aglet {}`);
      await page.getByRole('link', { name: 'Newcomer' }).waitFor();

      const token = await page.evaluate('localStorage.getItem("aglets-session")');
      await page.getByRole('button', { name: 'Sign out' }).click();
      await page.getByText('Sign in to the console').waitFor();
      await review(page, 'signed-out');
      expect(await ask(page.url(), token)).to.equal(SIGNED_OUT);
      const link = await signInLink(server.options.data);
      await exchange(link);
      await page.goto(link);
      await page.getByText('That link no longer works').waitFor();
      await page.goto(await signInLink(server.options.data));
      await page.getByRole('link', { name: 'Newcomer' }).waitFor();
    });

    it('signs out every tab, though each came by a link of its own', async () => {
      const { data } = (await start()).options;
      const first = await openConsole(data, '', { viewport: { width: 1280, height: 400 } });
      const second = await first.context().newPage();
      await second.goto(await signInLink(data));
      const signOut = second.getByRole('button', { name: 'Sign out' });
      expect((await signOut.boundingBox())?.y, 'in sight in a low window').to.be.below(400);
      await first.setViewportSize(PHONE);
      expect((await first.getByRole('banner').boundingBox())?.y, 'no gap above the bar').to.equal(0);
      await signOut.click();
      for (const tab of [second, first]) await tab.getByText('Sign in to the console').waitFor();
    });

    it('works through a forwarded port', async () => {
      const link = new URL(await signInLink((await start()).options.data));
      const target = Number(link.port);
      const forward = net.createServer((near) => {
        const far = net.connect(target, '127.0.0.1');
        for (const [from, to] of [
          [near, far],
          [far, near],
        ])
          from.on('error', () => to.destroy()).pipe(to);
      });
      link.port = String(await listen(forward));
      await (await open(link.href)).getByText('No aglets are here').waitFor();
    });
  });
});
