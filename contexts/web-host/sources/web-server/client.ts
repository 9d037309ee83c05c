import PQueue from 'p-queue';
import type { Dispatcher, Pool } from 'undici';
import { REQUESTS_PER_SERVER } from '../../limits.ts';
import { SiteError, tooLarge } from '../../site-error.ts';
import { ACCEPTED_CODINGS, DISCARD_LIMIT, type Head, type Reply, unpack } from './reply.ts';

export interface Get {
  path: string;
  headers: Record<string, string>;
  sizeLimit: number;
  wantsBody(head: Head): boolean;
}

const HANG_UPS = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);

/** Sends GETs to one web server, a few at a time. It follows no redirect, and can reach no other address. */
export class WebServerClient {
  readonly #pool: Promise<Pool>;
  readonly #queue = new PQueue({ concurrency: REQUESTS_PER_SERVER });
  readonly #timeLimitMs: number;

  constructor(origin: string, timeLimitMs: number) {
    // A host that serves only folders is spared the library's memory.
    this.#pool = import('undici').then(({ Pool }) => new Pool(origin, { connections: REQUESTS_PER_SERVER }));
    this.#timeLimitMs = timeLimitMs;
  }

  /** Rejects with a reason that is fit for a visitor. */
  get(request: Get): Promise<Reply> {
    return this.#queue.add(async () => {
      const signal = AbortSignal.timeout(this.#timeLimitMs);
      try {
        return await this.#exchange(request, signal);
      } catch (error) {
        if (error instanceof SiteError) throw error;
        if (signal.aborted) throw new SiteError(`the web server took more than ${this.#timeLimitMs / 1000} s`);
        const { code, name } = error as NodeJS.ErrnoException;
        throw new SiteError(`the web server gave no whole answer (${code ?? name})`);
      }
    });
  }

  async close(): Promise<void> {
    await (await this.#pool).destroy();
  }

  async #exchange({ path, headers, sizeLimit, wantsBody }: Get, signal: AbortSignal): Promise<Reply> {
    const pool = await this.#pool;
    const send = (): Promise<Dispatcher.ResponseData> =>
      pool.request({ method: 'GET', path, headers: { ...headers, 'accept-encoding': ACCEPTED_CODINGS }, signal });
    // A server may close an idle connection just as it is used again.
    const response = await send().catch((error) => (HANG_UPS.has(error.code) ? send() : Promise.reject(error)));
    const head: Head = { status: response.statusCode, header: (name) => [response.headers[name] ?? []].flat() };
    if (!wantsBody(head)) {
      await response.body.dump({ limit: DISCARD_LIMIT });
      return head;
    }
    return { ...head, body: await unpack(await collect(response.body, sizeLimit), head, sizeLimit) };
  }
}

async function collect(stream: AsyncIterable<Buffer>, sizeLimit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > sizeLimit) throw tooLarge(sizeLimit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
