import http from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import type { SecureContext } from 'node:tls';
import { AtpError } from '../error.ts';

/** How to reach a host: whom to believe about its certificate, and how to find its address. */
export interface Route {
  secureContext?: SecureContext;
  lookup?: LookupFunction;
}

export interface HttpAnswer {
  status: number;
  headers: http.IncomingHttpHeaders;
  /** No more than `maxBytes` of it. */
  body: Buffer;
  isCut: boolean;
}

export interface ExchangeOptions {
  post?: { type: string; body: Buffer };
  maxBytes: number;
  /** For the whole exchange. */
  timeoutMs: number;
}

/** Bounded requests on kept-alive connections to one origin. They follow no redirect and ask for no compression. */
export class HttpExchanger {
  readonly #url: string;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(url: string, route: Route) {
    this.#url = url;
    this.#client = url.startsWith('https:') ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true, ...route });
  }

  exchange({ post, maxBytes, timeoutMs }: ExchangeOptions): Promise<HttpAnswer> {
    const headers = { 'user-agent': 'aglets', ...(post && { 'content-type': post.type }) };
    return new Promise((resolve, reject) => {
      const request = this.#client.request(this.#url, { method: post ? 'POST' : 'GET', headers, agent: this.#agent });
      const timer = setTimeout(() => {
        reject(new AtpError('timeout', `No answer came within ${timeoutMs / 1000} s.`));
        request.destroy();
      }, timeoutMs);
      request.on('close', () => clearTimeout(timer)).on('error', reject);
      request.on('response', (response) => {
        readBounded(response, maxBytes).then((content) => {
          resolve({ status: response.statusCode ?? 0, headers: response.headers, ...content });
          if (content.isCut) request.destroy();
        }, reject);
      });
      request.end(post?.body);
    });
  }

  /** Exchanges under way fail. */
  close(): void {
    this.#agent.destroy();
  }
}

/** Resolves as soon as the body is over the limit. The connection stays open, so that a server can still answer. */
export function readBounded(
  message: http.IncomingMessage,
  maxBytes: number,
): Promise<{ body: Buffer; isCut: boolean }> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const finish = (): void => {
      message.off('data', collect).off('end', finish);
      resolve({ body: Buffer.concat(chunks.splice(0), Math.min(length, maxBytes)), isCut: length > maxBytes });
    };
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      length += chunk.length;
      if (length > maxBytes) finish();
    };
    message.on('data', collect).on('end', finish).on('error', reject);
  });
}
