import type { IncomingHttpHeaders } from 'node:http';
import type { DialSettings } from '../connections/connection.ts';
import { ProxySettings } from '../connections/proxy-settings.ts';
import { AtpError } from '../error.ts';
import { OutgoingHttp } from '../http/outgoing-http.ts';
import { CONTENT_TYPE, readEnvelopeBytes } from './envelope.ts';

export interface HttpAnswer {
  status: number;
  headers: IncomingHttpHeaders;
  /** No more of it than an envelope can have. */
  body: Buffer;
}

const HEADERS = { 'user-agent': 'aglets', 'content-type': CONTENT_TYPE };

/** Makes the POSTs of one tunnel, through the proxy that the environment names for its address, if any. */
export class Poster {
  readonly #url: URL;
  readonly #http: OutgoingHttp;

  constructor(url: string, { tls, resolver, isPublicOnly }: DialSettings) {
    this.#url = new URL(url);
    this.#http = new OutgoingHttp({ tls, resolver, proxies: new ProxySettings(process.env) }, { isPublicOnly });
  }

  /** The time limit is for the whole exchange. */
  async post(body: Buffer, timeoutMs: number): Promise<HttpAnswer> {
    const { origin, pathname: path } = this.#url;
    const deadline = new AbortController();
    const giveUp = (): void => deadline.abort(new AtpError('timeout', `No answer came within ${timeoutMs / 1000} s.`));
    const timer = setTimeout(giveUp, timeoutMs);
    try {
      const { signal } = deadline;
      const response = await this.#http.request({ origin, path, method: 'POST', headers: HEADERS, body, signal });
      const { bytes, isCut } = await readEnvelopeBytes(response.body);
      if (isCut) response.body.destroy();
      return { status: response.statusCode, headers: response.headers, body: bytes };
    } finally {
      clearTimeout(timer);
    }
  }

  /** POSTs under way fail. */
  close(): Promise<void> {
    return this.#http.close();
  }
}
