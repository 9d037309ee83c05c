import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Call {
  path: string;
  body: string;
  authorization: string | undefined;
}

export interface Reply {
  status: number;
  body: unknown;
}

/** Stands before an OpenSearch, so that a test can hold, change or answer the requests of one client. */
export class Gateway {
  meddle: (call: Call, pass: (body?: string) => Promise<Reply>) => Promise<Reply> = (_, pass) => pass();
  readonly #upstream: URL;
  readonly #server = http.createServer(async (request, response) => {
    const { method, url: path = '', headers } = request;
    const call = { path, body: await text(request), authorization: headers.authorization };
    const { status, body } = await this.meddle(call, async (sent = call.body) => {
      const content = sent ? { body: sent, headers: { 'content-type': 'application/json' } } : {};
      const answer = await fetch(this.#upstream.origin + path, { method, ...content });
      return { status: answer.status, body: await answer.json() };
    });
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });

  constructor(indexUrl: string) {
    this.#upstream = new URL(indexUrl);
  }

  /** Resolves to the index's URL through the gateway. */
  async listen(credentials = ''): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://${credentials}127.0.0.1:${(this.#server.address() as AddressInfo).port}${this.#upstream.pathname}`;
  }

  /** Resolves, to a function that lets it go on, when the next such request has come. */
  hold(pattern: RegExp): Promise<() => void> {
    const before = this.meddle;
    return new Promise((held) => {
      this.meddle = async ({ path, body }, pass) => {
        if (!pattern.test(`${path} ${body}`)) return pass();
        this.meddle = before;
        await new Promise<void>(held);
        return pass();
      };
    });
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
  }
}
