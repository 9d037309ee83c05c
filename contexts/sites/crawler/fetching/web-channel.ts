import { dateIn } from '../../../common/retry-after.ts';
import { SiteError, SiteUnavailable } from '../../basics/site-error.ts';
import { type Channel, type ChannelRequest, isTimestampTag } from '../../sources/web-server/channel.ts';
import type { Head, Reply } from '../../sources/web-server/reply.ts';
import { ACCEPTED_TYPES } from '../../sources/web-server/reply.ts';
import { FetchError, type Fetcher, type FetchFault } from './fetcher.ts';
import { RobotsTrail } from './robots-trail.ts';

const SITE_FAULTS: FetchFault[] = ['held', 'closed', 'out-of-scope', 'private-address'];
/** Times in whole seconds cannot tell two edits apart unless the first is older than this. Some disks count in twos. */
const SETTLED_MS = 2000;

type Conditions = { 'if-none-match'?: string; 'if-modified-since'?: string };

/** A site as the web shows it. A validator holds the headers of a conditional request. */
export class WebChannel implements Channel {
  readonly #origin: string;
  readonly #robotsTrail: RobotsTrail;
  readonly #fetcher: Fetcher;
  readonly #signal?: AbortSignal;

  constructor(site: string, fetcher: Fetcher, signal?: AbortSignal) {
    this.#origin = new URL(site).origin;
    this.#robotsTrail = new RobotsTrail(this.#origin);
    this.#fetcher = fetcher;
    this.#signal = signal;
  }

  async get(url: string, request: ChannelRequest, validator = '{}'): Promise<Reply> {
    if (request.purpose !== 'robots' && new URL(url).origin !== this.#origin)
      throw new SiteError(`it redirects to ${url}`);
    const conditions: Conditions = JSON.parse(validator);
    const reply = await this.#patiently(url, request, conditions);
    // A server answers 304 for any earlier time too, as after a deploy that is rolled back.
    const [since] = reply.status === 304 && !conditions['if-none-match'] ? reply.header('last-modified') : [];
    return since && since !== conditions['if-modified-since'] ? this.#patiently(url, request, {}) : reply;
  }

  publicUrlOf(location: string): string {
    return location;
  }

  validatorOf(head: Head): string | undefined {
    const isSettled = dateIn(head.header, 'date') - dateIn(head.header, 'last-modified') >= SETTLED_MS;
    const [tag] = head.header('etag');
    if (tag && (isSettled || !isTimestampTag(tag))) return JSON.stringify({ 'if-none-match': tag });
    return isSettled ? JSON.stringify({ 'if-modified-since': head.header('last-modified')[0] }) : undefined;
  }

  /** A server that names a time which is near is asked once more then. */
  async #patiently(url: string, request: ChannelRequest, conditions: Conditions): Promise<Reply> {
    const headers = { accept: ACCEPTED_TYPES, ...conditions };
    const trail = request.purpose === 'robots' ? this.#robotsTrail.stepTo(url) : {};
    const send = (): Promise<Reply> =>
      this.#fetcher.get(url, { ...request, ...trail, headers, signal: this.#signal }).catch((error) => {
        if (!(error instanceof FetchError)) throw error;
        throw new (SITE_FAULTS.includes(error.code) ? SiteUnavailable : SiteError)(error.message, { cause: error });
      });
    const reply = await send();
    const isPutOff = (reply.status === 429 || reply.status === 503) && reply.header('retry-after').length > 0;
    return isPutOff ? send().catch(() => reply) : reply;
  }
}
