import { Agent, request } from 'undici';

export interface Answer {
  status: number;
  retryAfter?: string;
  /** The start of the body. */
  opening: string;
}

interface Post {
  body: string;
  headers: Record<string, string>;
  /** Cuts the request short. */
  signal: AbortSignal;
}

const OPENING_BYTES = 1024;

/** Requests to addresses that the operator has given. They follow no redirect, and are bounded in time and size. */
export class HttpClient {
  readonly #agent = new Agent();
  readonly #timeoutMs: number;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  /** A GET, or a POST of JSON. */
  async request(url: string, post?: Post): Promise<Answer> {
    const timeout = AbortSignal.timeout(this.#timeoutMs);
    const postHeaders = post && { 'content-type': 'application/json; charset=utf-8', ...post.headers };
    const { statusCode, headers, body } = await request(url, {
      method: post ? 'POST' : 'GET',
      headers: { 'user-agent': 'aglets', ...postHeaders },
      body: post?.body,
      dispatcher: this.#agent,
      signal: post ? AbortSignal.any([timeout, post.signal]) : timeout,
    }).catch((error) => {
      if (timeout.aborted) throw new Error(`it did not answer in ${this.#timeoutMs / 1000} s`);
      // The error for a name with several addresses has no message.
      throw new Error(`it could not be reached (${error.message || error.code})`, { cause: error });
    });
    return { status: statusCode, retryAfter: [headers['retry-after']].flat()[0], opening: await openingOf(body) };
  }

  /** Requests under way fail. */
  close(): Promise<void> {
    return this.#agent.destroy();
  }
}

async function openingOf(body: AsyncIterable<Buffer>): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of body) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length >= OPENING_BYTES) break;
    }
  } catch {
    // The status has come, and stands even if the body is cut short.
  }
  return bytes.toString('utf8', 0, OPENING_BYTES);
}
