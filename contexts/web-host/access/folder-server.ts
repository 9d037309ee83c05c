import { sharedRun } from '../live/shared-run.ts';
import { normalizeEscapes } from '../page-url.ts';
import { reasonOf, SiteError } from '../site-error.ts';
import type { Clearance } from '../sources/page-source.ts';
import type { ChannelRequest } from '../sources/web-server/channel.ts';
import { Silence } from '../sources/web-server/client.ts';
import type { LocalChannel } from '../sources/web-server/local-channel.ts';
import { isSuccess, locationIn, type Reply } from '../sources/web-server/reply.ts';
import { labelsOf, REDIRECT_LIMIT, ServedSite } from '../sources/web-server/served-site.ts';

const HEAD_REFUSALS = new Set([405, 501]);
/** A server that cannot be asked is left alone for this many times as long as it took to find that out. */
const REST_FACTOR = 5;

/** The web server of a site that is read from a folder. It knows what files do not show: passwords, redirects, headers. */
export class FolderServer {
  /** Where it is asked. */
  readonly address: string;
  /** Hears every answer. */
  onAnswer?: (url: string, answer: Clearance) => void;
  readonly #site: ServedSite;
  readonly #channel: LocalChannel;
  #method: 'HEAD' | 'GET' = 'HEAD';
  #down?: { reason: string; url: string; restsUntil: number };

  constructor(url: string, start: URL, channel: LocalChannel) {
    this.address = start.href;
    this.#site = new ServedSite(url, channel);
    this.#channel = channel;
  }

  /** Why it cannot be asked, if it cannot. */
  get failure(): string | undefined {
    return this.#down?.reason;
  }

  /** It never rejects. While the server is down, only its start page is asked for, so that no pass waits for each page. */
  async ask(url: string): Promise<Clearance> {
    if (this.#down) await this.#tryAgain();
    const answer: Clearance = this.#down
      ? { status: 'failed', reason: this.#down.reason }
      : await this.#askWhileUp(url);
    this.onAnswer?.(url, answer);
    return answer;
  }

  async #askWhileUp(url: string): Promise<Clearance> {
    const start = performance.now();
    try {
      return await this.#request(url);
    } catch (error) {
      const reason = reasonOf(error);
      // One page may fail on a server that is well, the start page too.
      const isDown = url === this.#site.url ? error instanceof Silence : !(await this.#answers(this.#site.url));
      if (isDown) this.#noteDown(reason, url, start);
      return { status: 'failed', reason };
    }
  }

  readonly #tryAgain = sharedRun(async () => {
    const [down, start] = [this.#down, performance.now()];
    if (!down || start < down.restsUntil) return;
    const answers = await Promise.all([...new Set([this.#site.url, down.url])].map((url) => this.#answers(url)));
    if (answers.includes(true)) this.#down = undefined;
    else this.#noteDown(down.reason, down.url, start);
  });

  #noteDown(reason: string, url: string, start: number): void {
    const now = performance.now();
    this.#down = { reason, url, restsUntil: now + (now - start) * REST_FACTOR };
  }

  #answers(url: string): Promise<boolean> {
    return this.#request(url).then(
      () => true,
      () => false,
    );
  }

  async #request(url: string): Promise<Clearance> {
    let reply = await this.#headOrGet((request) => this.#channel.get(url, request));
    for (let from = url, hops = 0; ; hops++) {
      const next = this.#respellingIn(reply, from, url);
      if (!next) break;
      if (hops === REDIRECT_LIMIT) throw new SiteError('it redirects in a circle');
      reply = await this.#headOrGet((request) => this.#channel.follow(from, next, request));
      from = next;
    }
    return isSuccess(reply) ? { status: 'public', labels: labelsOf(reply) } : this.#site.answerWithout(reply, url);
  }

  /** Some servers refuse HEAD with whatever status they like, so GET has the last word on any refusal. */
  async #headOrGet(send: (request: ChannelRequest) => Promise<Reply>): Promise<Reply> {
    const request = { purpose: 'page' as const, sizeLimit: 0, wantsBody: () => false };
    const reply = await send({ ...request, method: this.#method });
    const isRefused = HEAD_REFUSALS.has(reply.status) || [400, 403, 404].includes(reply.status);
    if (this.#method === 'GET' && !HEAD_REFUSALS.has(reply.status)) return reply;
    if (!isRefused) return reply;
    const whole = await send(request);
    if (HEAD_REFUSALS.has(reply.status) && isSuccess(whole)) this.#method = 'GET';
    return whole;
  }

  /** The target of a redirect from `from`, if it is only another spelling of `url`. */
  #respellingIn(reply: Reply, from: string, url: string): string | undefined {
    const written = locationIn(reply, from);
    if (!written) return undefined;
    const mapped = this.#channel.publicUrlOf(written);
    return [mapped === from ? written : mapped, written].find((location) => respells(url, location));
  }
}

/** With the other scheme, with or without `www`, with or without `index.html`, or with a file's ending left out. */
function respells(url: string, location: string): boolean {
  const [from, to] = [url, location].map((each) => new URL(normalizeEscapes(each))) as [URL, URL];
  const bare = ({ hostname }: URL): string => hostname.replace(/^www\./, '');
  if (bare(from) !== bare(to) || from.search !== to.search) return false;
  if (from.protocol === to.protocol && from.port !== to.port) return false;
  const path = from.pathname;
  return [path, `${path}index.html`, path.replace(/(\/|\.html)$/, '')].includes(to.pathname);
}
