import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { Entrant } from '../contest/contender.ts';
import type { Pages } from '../contest/pages.ts';
import { startWebServer } from '../contest/web-server.ts';
import { cpuOf } from '../cpu.ts';
import type { Method, Question } from './poller-process.ts';

export const pollerBy = (method: Method): Entrant => ({
  name: method,
  async start({ site, link, atEnd }) {
    const web = await startWebServer(site);
    atEnd(web.close);
    const url = `http://127.0.0.1:${await link.reach('host', web.port)}/`;
    const child = fork(new URL('poller-process.ts', import.meta.url), [method, url], { serialization: 'advanced' });
    atEnd(() => child.kill());
    const ending = new AbortController();
    child.on('exit', () => ending.abort(new Error(`The poller by ${method} has ended.`)));
    const answer = async (): Promise<Pages> => (await once(child, 'message', { signal: ending.signal }))[0];
    const ask = (question: Question): Promise<Pages> => {
      child.send(question);
      return answer();
    };
    await answer();
    return {
      pass: async () => void (await ask('pass')),
      pages: () => ask('pages'),
      hostPid: web.pid,
      indexerCpu: () => cpuOf(child.pid),
    };
  },
});
