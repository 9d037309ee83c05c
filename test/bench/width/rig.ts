import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { controlIndexer } from '../../../contexts/tools/control/control-client.ts';
import { Run } from '../../support/command.ts';
import { eventually, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { timeOf } from '../timing.ts';

export const SITE = 'https://example.org/';
export const PATIENCE_MS = 600_000;
const PING_PAUSE_MS = 10;

export interface Timing {
  name: string;
  size: string;
  /** By how much its job grows with ten times the input. */
  growth: 1 | 10;
  ms: number;
  /** The longest that the server kept another request waiting meanwhile. */
  stallMs?: number;
}

/** `aglets up` on a folder, and the times that were taken of it. */
export class Rig {
  readonly timings: Timing[] = [];
  readonly root = scratchFolder();
  readonly data = new DataFolder(scratchFolder());
  #server?: Run;
  #port?: number;
  #token = '';

  async start(): Promise<void> {
    const server = new Run([
      'up',
      this.root,
      '--url',
      SITE,
      '--wholly-public',
      '--port',
      '0',
      '--data',
      this.data.path,
    ]);
    this.#server = server;
    const isDone = () => /pages indexed/.test(server.stdout + server.stderr);
    await eventually(() => assert.ok(isDone() || server.child.exitCode !== null), PATIENCE_MS);
    assert.ok(isDone(), server.stderr);
    this.#port = await server.listening();
    this.#token = (await controlIndexer(this.data, 'addToken', { name: 'bench' })).token;
  }

  async stop(): Promise<void> {
    this.#port = undefined;
    await this.#server?.kill();
  }

  async time(name: string, size: string, growth: Timing['growth'], work: () => Promise<unknown>): Promise<void> {
    let isDone = false;
    const pinging = (async () => {
      let longest: number | undefined;
      for (; this.#port && !isDone; await sleep(PING_PAUSE_MS))
        longest = Math.max(longest ?? 0, await timeOf(() => this.get('healthz')));
      return longest;
    })();
    const ms = await timeOf(work).finally(() => {
      isDone = true;
    });
    this.timings.push({ name, size, growth, ms, stallMs: await pinging });
  }

  async command(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await new Run([...args, '--data', this.data.path]).ended;
    assert.equal(status, 0, stderr);
    return stdout;
  }

  async get(path: string, init: RequestInit = {}): Promise<string> {
    const headers = { authorization: `Bearer ${this.#token}`, ...init.headers };
    const response = await fetch(`http://127.0.0.1:${this.#port}/${path}`, { ...init, headers });
    const text = await response.text();
    assert.equal(response.status, 200, text);
    return text;
  }

  async cursor(): Promise<string> {
    return JSON.parse(await this.get('api/changes?cursor=now')).cursor;
  }

  /** Saves a file, and waits until search finds a word that only it has. */
  async publish(name: string, content: string | Uint8Array, word: string): Promise<void> {
    writeFiles(this.root, { [name]: content });
    await eventually(
      async () => assert.ok((await this.get(`api/search?exact=true&q=${word}`)).includes(name)),
      PATIENCE_MS,
    );
  }
}
