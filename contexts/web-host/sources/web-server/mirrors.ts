import fs from 'node:fs';
import type { ServerLocation } from '../server-address.ts';
import { WebServerClient } from './client.ts';
import { LocalChannel } from './local-channel.ts';
import { Mirror } from './mirror.ts';
import { ServedSite } from './served-site.ts';

interface MirrorOptions {
  /** For the bodies of all sites. Nothing in it outlasts a run. */
  folder: string;
  timeLimitMs: number;
  now(): number;
}

/** The mirrors of a host's sites. Those behind one web server share its connections. */
export class Mirrors {
  readonly #options: MirrorOptions;
  readonly #clients = new Map<string, WebServerClient>();

  constructor(options: MirrorOptions) {
    this.#options = options;
    this.discard();
  }

  open({ url, start }: ServerLocation): Mirror {
    const { folder, timeLimitMs, now } = this.#options;
    const client = this.#clients.get(start.origin) ?? new WebServerClient(start.origin, timeLimitMs);
    this.#clients.set(start.origin, client);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return new Mirror(
      new ServedSite(url, new LocalChannel(url, start, client)),
      fs.mkdtempSync(`${folder}/site-`),
      now,
    );
  }

  /** Fails the requests that are under way, and all later ones. */
  async disconnect(): Promise<void> {
    await Promise.all([...this.#clients.values()].map((client) => client.close()));
  }

  discard(): void {
    fs.rmSync(this.#options.folder, { recursive: true, force: true });
  }
}
