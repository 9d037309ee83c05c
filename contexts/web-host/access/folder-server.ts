import fs from 'node:fs/promises';
import path from 'node:path';
import { PAGE_SIZE_LIMIT } from '../limits.ts';
import { sharedRun } from '../live/shared-run.ts';
import { normalizeEscapes } from '../page-url.ts';
import { reasonOf, SiteError } from '../site-error.ts';
import type { Clearance, SiteLocation } from '../sources/page-source.ts';
import type { ChannelRequest } from '../sources/web-server/channel.ts';
import { Silence } from '../sources/web-server/client.ts';
import type { LocalChannel } from '../sources/web-server/local-channel.ts';
import { isSuccess, locationIn, type Reply } from '../sources/web-server/reply.ts';
import { labelsOf, REDIRECT_LIMIT, ServedSite } from '../sources/web-server/served-site.ts';
import { isSignInForm } from '../sources/web-server/sign-ins.ts';

type Send = (request: ChannelRequest) => Promise<Reply>;

const HEAD_REFUSALS = new Set([405, 501]);
/** Some firewalls and frameworks refuse HEAD with these. */
const DOUBTFUL_REFUSALS = new Set([400, 403, 404]);
const WITHOUT_BODY: ChannelRequest = { purpose: 'page', sizeLimit: 0, wantsBody: () => false };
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
  /** Left out if the top of the site's origin is in no folder of this host. */
  readonly #robotsFile?: string;
  #robots: { bytes?: Uint8Array; failure?: string; reading?: Promise<void> } = {};
  /** Undefined until an answer has shown it. */
  #takesHead?: boolean;
  #down?: { reason: string; url: string; restsUntil: number };

  constructor({ url, root, robotsRoot }: SiteLocation, start: URL, channel: LocalChannel) {
    if (robotsRoot !== root || new URL(url).pathname === '/') this.#robotsFile = path.join(robotsRoot, 'robots.txt');
    this.address = start.href;
    this.#site = new ServedSite(url, channel);
    this.#channel = channel;
  }

  /** Why it cannot be asked, if it cannot. */
  get failure(): string | undefined {
    return this.#down?.reason ?? this.#robots.failure;
  }

  /** Finds out whether it can be asked, and reads its robots.txt afresh. */
  async beginPass(): Promise<void> {
    await (this.#down ? this.#tryAgain() : this.#askWhileUp(this.#site.url));
    this.#robots.reading = undefined;
    await this.robots();
  }

  /** The robots.txt that it makes itself, or that lies above the site. Undefined if the host has that file. */
  async robots(): Promise<Uint8Array | undefined> {
    this.#robots.reading ??= this.#readRobots().then(
      (bytes) => void Object.assign(this.#robots, { bytes, failure: undefined }),
      (error) => void Object.assign(this.#robots, { failure: `for robots.txt, ${reasonOf(error.cause ?? error)}` }),
    );
    await this.#robots.reading;
    return this.#robots.bytes;
  }

  /** It never rejects. While the server is down, only its start page is asked for, so that no pass waits for each page. */
  async ask(url: string): Promise<Clearance> {
    if (this.#down) await this.#tryAgain();
    const reason = this.failure;
    const answer: Clearance = reason ? { status: 'failed', reason } : await this.#askWhileUp(url);
    this.onAnswer?.(url, answer);
    return answer;
  }

  async #readRobots(): Promise<Uint8Array | undefined> {
    if (this.#robotsFile && (await fs.lstat(this.#robotsFile).catch(() => false))) return undefined;
    if (this.#down) throw new SiteError(this.#down.reason);
    const url = new URL('/robots.txt', this.#site.url).href;
    const { status } = await this.#channel.get(url, { ...WITHOUT_BODY, method: 'HEAD' });
    return status === 404 ? undefined : this.#site.fetchRobots();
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
    let send: Send = (request) => this.#channel.get(url, request);
    let reply = await this.#headOrGet(send);
    for (let at = url, hops = 0; ; hops++) {
      const [from, next] = [at, this.#respellingIn(reply, at, url)];
      if (!next) break;
      if (hops === REDIRECT_LIMIT) throw new SiteError('it redirects in a circle');
      send = (request) => this.#channel.follow(from, next, request);
      [at, reply] = [next, await this.#headOrGet(send)];
    }
    if (!isSuccess(reply)) return this.#site.answerWithout(reply, url);
    if (isPersonal(reply)) {
      const { body } = await send({ purpose: 'page', sizeLimit: PAGE_SIZE_LIMIT, wantsBody: isSuccess });
      if (body && isSignInForm(body)) return { status: 'private', reason: 'the web server answered with a sign-in' };
    }
    return { status: 'public', labels: labelsOf(reply) };
  }

  async #headOrGet(send: Send): Promise<Reply> {
    if (this.#takesHead === false) return send(WITHOUT_BODY);
    const reply = await send({ ...WITHOUT_BODY, method: 'HEAD' });
    if (isSuccess(reply)) this.#takesHead = true;
    const mayRefuseHead = HEAD_REFUSALS.has(reply.status) || (!this.#takesHead && DOUBTFUL_REFUSALS.has(reply.status));
    if (!mayRefuseHead) return reply;
    const whole = await send(WITHOUT_BODY);
    if (HEAD_REFUSALS.has(reply.status) && isSuccess(whole)) this.#takesHead = false;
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

/** Whether a program has made the answer for this caller, so that it may not be the file at all. */
function isPersonal({ header }: Reply): boolean {
  if (header('etag').length + header('last-modified').length > 0) return false;
  return header('set-cookie').length > 0 || /private|no-store|no-cache/i.test(header('cache-control').join());
}

/** With the other scheme, with or without `www`, with or without `index.html`, or with a file's ending left out. */
function respells(url: string, location: string): boolean {
  const [from, to] = [url, location].map((each) => new URL(normalizeEscapes(each))) as [URL, URL];
  const bare = ({ hostname }: URL): string => hostname.replace(/^www\./, '');
  if (bare(from) !== bare(to) || from.search !== to.search) return false;
  if (from.protocol === to.protocol && from.port !== to.port) return false;
  const { pathname } = from;
  return [pathname, `${pathname}index.html`, pathname.replace(/(\/|\.html)$/, '')].includes(to.pathname);
}
