import PQueue from 'p-queue';
import { AtpError } from '../../../../atp/error.ts';
import { HEADER_SIZE_LIMIT, type OutgoingHttp } from '../../../../atp/http/outgoing-http.ts';
import { REQUESTS_PER_SERVER } from '../../basics/limits.ts';
import { SiteError } from '../../basics/site-error.ts';
import type { ChannelRequest } from './channel.ts';
import { ACCEPTED_CODINGS, DISCARD_LIMIT, headOf, type Reply, readWanted } from './reply.ts';

export interface Get extends ChannelRequest {
  origin: string;
  path: string;
  headers: Record<string, string>;
}

/** Sends GETs and HEADs, a few at a time to each web server. It follows no redirect. */
export class WebServerClient {
  readonly #http: OutgoingHttp;
  readonly #queues = new Map<string, PQueue>();
  readonly #timeLimitMs: number;

  constructor(http: OutgoingHttp, timeLimitMs: number) {
    this.#http = http;
    this.#timeLimitMs = timeLimitMs;
  }

  /** Rejects with a reason that is fit for a visitor. */
  get(request: Get): Promise<Reply> {
    return this.#queueFor(request.origin).add(async () => {
      const exchange = new AbortController();
      const timer = setTimeout(() => exchange.abort(), this.#timeLimitMs);
      try {
        return await this.#exchange(request, exchange.signal);
      } catch (error) {
        if (exchange.signal.aborted) throw new NoAnswer(`the web server took more than ${this.#timeLimitMs / 1000} s`);
        throw explain(error);
      } finally {
        clearTimeout(timer);
      }
    });
  }

  close(): Promise<void> {
    return this.#http.close();
  }

  #queueFor(origin: string): PQueue {
    const known = this.#queues.get(origin);
    if (known) return known;
    const queue = new PQueue({ concurrency: REQUESTS_PER_SERVER });
    this.#queues.set(origin, queue);
    return queue.once('idle', () => this.#queues.delete(origin));
  }

  async #exchange(request: Get, signal: AbortSignal): Promise<Reply> {
    const { origin, path, method = 'GET', sizeLimit, wantsBody } = request;
    // An answer whose body is not wanted then tells the length of its file.
    const headers = { ...request.headers, 'accept-encoding': sizeLimit > 0 ? ACCEPTED_CODINGS : 'identity' };
    const response = await this.#http.request({ origin, path, method, headers, signal });
    const head = headOf(response);
    if (!wantsBody(head)) {
      if (method !== 'HEAD') await response.body.dump({ limit: DISCARD_LIMIT });
      return head;
    }
    return { ...head, body: await readWanted(response.body, head, request.sizeLimitFor?.(head) ?? sizeLimit) };
  }
}

/** No answer came, as opposed to one that says that the server has failed. */
export class NoAnswer extends SiteError {}

export class HangUp extends NoAnswer {}

function explain(error: unknown): SiteError {
  if (error instanceof SiteError) return error;
  if (error instanceof AtpError) return new SiteError('it redirects from a public site to a private address');
  const { code, name } = error as NodeJS.ErrnoException;
  if (code === 'UND_ERR_HEADERS_OVERFLOW')
    return new SiteError(`its headers are larger than ${HEADER_SIZE_LIMIT / 1024} KiB`);
  return new (code === 'UND_ERR_SOCKET' || code === 'ECONNRESET' ? HangUp : NoAnswer)(
    `the web server gave no whole answer (${code ?? name})`,
  );
}
