import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { expect } from 'chai';
import { Store } from '../../../../../contexts/runtime/store/store.ts';
import { Hooks } from '../../../../../contexts/server/hooks.ts';
import { SIGNED_OUT } from '../../../../../contexts/tools/console/protocol.ts';
import { SignIns } from '../../../../../contexts/tools/console/server/sign-ins.ts';
import { startWithConsole } from '../../../../../contexts/tools/console/start-with-console.ts';
import { signInLink } from '../../../../support/browser.ts';
import { aglets, Run } from '../../../../support/command.ts';
import { eventually, scratchFolder } from '../../../../support/scratch.ts';
import { useServers } from '../../../../support/servers.ts';
import { ask, exchange, secretOf, useListeners } from './signing-in.ts';

const DAY_MS = 86_400_000;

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
    const server = await startWithConsole({ data, port: 0 }, undefined, hooks);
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
});
