import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from 'pg';

const CHECK_MS = 1000;

interface Subscription {
  channel: string;
  listener: (payload: string) => void;
}

/** Hears NOTIFY on a connection of its own. What is sent while that connection is being replaced is missed. */
export class Notifications {
  readonly #newClient: () => Client;
  readonly #subscriptions = new Set<Subscription>();
  #pause = new AbortController();
  #isClosed = false;
  #running: Promise<void> | undefined;

  constructor(newClient: () => Client) {
    this.#newClient = newClient;
  }

  listen(channel: string, listener: Subscription['listener']): () => void {
    const subscription = { channel, listener };
    this.#subscriptions.add(subscription);
    this.#pause.abort();
    this.#running ??= this.#run();
    return () => void this.#subscriptions.delete(subscription);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#pause.abort();
    await this.#running;
  }

  async #run(): Promise<void> {
    while (!this.#isClosed) {
      const client = this.#newClient();
      // Notifications are hints, and an outage is reported by the calls that it stops.
      client.on('error', () => {});
      await this.#hear(client).catch(() => this.#rest());
      await client.end();
    }
  }

  async #hear(client: Client): Promise<void> {
    client.on('notification', ({ channel, payload = '' }) => {
      for (const each of this.#subscriptions) if (each.channel === channel) each.listener(payload);
    });
    await client.connect();
    while (!this.#isClosed) {
      // Listening again changes nothing, but finds out whether the server is still there.
      const commands = [...this.#subscriptions].map(({ channel }) => `LISTEN ${client.escapeIdentifier(channel)}`);
      await client.query(commands.join(';'));
      await this.#rest();
    }
  }

  async #rest(): Promise<void> {
    await sleep(CHECK_MS, undefined, { signal: this.#pause.signal }).catch(() => {});
    if (!this.#isClosed) this.#pause = new AbortController();
  }
}
