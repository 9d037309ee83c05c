import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { eventually } from '../../../support/scratch.ts';

/** A status with headers and a body, or no answer at all. */
type Reply = [status: number, headers?: Record<string, string>, body?: string] | 'silence';

/** A loopback server in the part of a webhook's receiver, a search engine or a site that publishes a key. */
export class StandIn {
  readonly posts: { headers: http.IncomingHttpHeaders; body: string }[] = [];
  /** For the next posts. After these it answers 200. */
  readonly replies: Reply[] = [];
  readonly files = new Map<string, string>();
  url = '';
  readonly #server = http.createServer(async (request, response) => {
    if (request.method === 'GET') {
      const file = this.files.get(request.url as string);
      return void response.writeHead(file === undefined ? 404 : 200).end(file);
    }
    this.posts.push({ headers: request.headers, body: Buffer.concat(await request.toArray()).toString() });
    const reply = this.replies.shift() ?? [200];
    if (reply !== 'silence') response.writeHead(reply[0], reply[1]).end(reply[2]);
  });

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/`;
    return this;
  }

  /** The bodies of all posts, once there are that many. */
  received(count: number) {
    return eventually(() => {
      if (this.posts.length < count) throw new Error(`${this.posts.length} of ${count} posts have come.`);
      return this.posts.map(({ body }) => JSON.parse(body));
    });
  }

  async close() {
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }
}
