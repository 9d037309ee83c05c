import fs from 'node:fs/promises';
import { Router } from 'express';
import { messageOf } from '../../../lib/error-record.ts';
import type { Store } from '../../runtime/store/store.ts';
import type { Hooks } from '../hooks.ts';

/** Anybody may ask, so one trial of the disk answers for all who ask within this time. */
const TRIAL_LIFE_MS = 1000;
/** SQLite reuses its log file, so a small write can succeed on a disk that has no room for an aglet. */
const LEAST_FREE_BYTES = 2 ** 20;

/** Whether the server can take work. */
export class Health {
  readonly #hooks: Hooks;
  readonly #write: () => Promise<void>;
  readonly #warn: (text: string) => void;
  #trial?: Promise<boolean>;
  #wasWritable = true;

  constructor(hooks: Hooks, store: Pick<Store, 'notes'>, folder: string, warn: (text: string) => void) {
    this.#hooks = hooks;
    this.#warn = warn;
    this.#write = async () => {
      await store.notes('health').set('triedAt', Date.now());
      const { bavail, bsize, blocks } = await fs.statfs(folder);
      // Some file systems report no size at all.
      if (blocks > 0 && bavail * bsize < LEAST_FREE_BYTES) throw new Error('the disk is full');
    };
    const help = '1 if /healthz answers ok, else 0.';
    hooks.measure({ name: 'healthy', help, read: async () => Number((await this.status()) === 'ok') });
  }

  async status(): Promise<string> {
    if (this.#hooks.phase !== 'running') return this.#hooks.phase;
    this.#trial ??= this.#try();
    if (!(await this.#trial)) return 'store-unwritable';
    const troubles = await Promise.all(this.#hooks.healthChecks.map((check) => check()));
    return troubles.find(Boolean) ?? 'ok';
  }

  /** The answer holds one word. The reason is for the log. */
  route(): Router {
    return Router().get('/healthz', async (_request, response) => {
      const status = await this.status();
      // Not `json`, which could answer 304.
      response
        .status(status === 'ok' ? 200 : 503)
        .set('Cache-Control', 'no-store')
        .type('json')
        .end(`${JSON.stringify({ status })}\n`);
    });
  }

  async #try(): Promise<boolean> {
    try {
      await this.#write();
      this.#wasWritable = true;
    } catch (error) {
      if (this.#wasWritable)
        this.#warn(`The store cannot be written: ${messageOf(error)}. Check the data folder's disk.`);
      this.#wasWritable = false;
    }
    setTimeout(() => {
      this.#trial = undefined;
    }, TRIAL_LIFE_MS).unref();
    return this.#wasWritable;
  }
}
