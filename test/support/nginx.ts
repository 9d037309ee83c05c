import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { needs } from './needs.ts';
import { eventually, scratchFolder } from './scratch.ts';

const NGINX = '/usr/sbin/nginx';
export const hasNginx = fs.existsSync(NGINX);

/** An nginx of its own, with default settings but for where it keeps its files. */
export class Nginx {
  readonly #prefix: string;
  #child: ChildProcess | undefined;

  /** `servers` is the text of its `server` blocks. */
  constructor(servers: string) {
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path ${kind};`);
    // One process, so that one signal ends all of it.
    const main = `daemon off; master_process off; pid nginx.pid; events {}`;
    this.#prefix = scratchFolder({
      'nginx.conf': `${main} http { access_log access.log; ${temporary.join(' ')} ${servers} }`,
    });
  }

  get pid() {
    return this.#child?.pid;
  }

  get accessLog() {
    return fs.readFileSync(`${this.#prefix}/access.log`, 'utf8');
  }

  async start() {
    const pidFile = `${this.#prefix}/nginx.pid`;
    fs.rmSync(pidFile, { force: true });
    const child = spawn(NGINX, ['-p', this.#prefix, '-c', 'nginx.conf', '-e', 'error.log'], { stdio: 'ignore' });
    this.#child = child;
    // It writes that file once its ports are bound.
    await eventually(() => child.exitCode === null && fs.accessSync(pidFile));
    if (child.exitCode !== null) throw new Error(fs.readFileSync(`${this.#prefix}/error.log`, 'utf8'));
  }

  async kill() {
    if (this.#child?.kill('SIGKILL')) await once(this.#child, 'exit');
  }
}

/** Call it first in a `describe`. What it starts is ended after each test. */
export function useNginx() {
  needs(hasNginx, `${NGINX} (apt-get install nginx)`);
  const started: Nginx[] = [];
  afterEach(() => Promise.all(started.splice(0).map((nginx) => nginx.kill())));
  return async (servers: string) => {
    const nginx = new Nginx(servers);
    started.push(nginx);
    await nginx.start();
    return nginx;
  };
}
