import type { FetchRequest } from './fetcher.ts';

/** The hops of one fetch of a site's robots.txt, which may redirect to any path of any host (RFC 9309, 2.3.1.2). */
export class RobotsTrail {
  readonly #origin: string;
  readonly #ledBy: string[];
  #hops: string[] = [];

  /** `ledBy`: the URLs whose redirects have led to the site itself. */
  constructor(origin: string, ledBy: string[] = []) {
    this.#origin = origin;
    this.#ledBy = ledBy;
  }

  /** What the gate must know of the next hop. The site's own robots.txt begins a new trail. */
  stepTo(url: string): Pick<FetchRequest, 'ledBy' | 'mayLeaveScope'> {
    if (url === `${this.#origin}/robots.txt`) this.#hops = [];
    const step = { ledBy: [...this.#ledBy, ...this.#hops], mayLeaveScope: this.#hops.length > 0 };
    this.#hops.push(url);
    return step;
  }
}
