import { isIP } from 'node:net';
import PQueue from 'p-queue';
import type { Resolver } from '../../../../atp/addresses/private-addresses.ts';
import { hasMadeUpName } from '../../../common/site-url.ts';
import type { Log } from '../../../runtime/core/events.ts';
import type { Notebook } from '../../../runtime/store/tables/notes.ts';

export interface HostAddressParts {
  resolver: Resolver;
  /** A private address that each name has had. Whichever member of a cluster has seen one speaks for all. */
  privateHosts: Notebook<string>;
  /** Names whose last answer here was public, which they stay while no name server can be reached. */
  publicHosts: Notebook<true>;
  now(): number;
  log: Log;
}

/** Public DNS has none of these, whatever a resolver that answers for every name may say. */
const LOCAL_NAME = /^[^.]+\.?$|\.(localhost|local|internal|home\.arpa)\.?$/;
/** Node has only a few threads for look-ups, and crawls need them too. */
const LOOKUPS_AT_ONCE = 2;

/** Knows whether sites are on public addresses. One that is not known to be counts as private. */
export class HostAddresses {
  readonly #parts: HostAddressParts;
  readonly #onChange: () => void;
  readonly #queue = new PQueue({ concurrency: LOOKUPS_AT_ONCE });
  readonly #lookups = new Map<string, { done: Promise<void>; endedAt?: number }>();
  #isClosed = false;

  constructor(parts: HostAddressParts, onChange: () => void) {
    this.#parts = parts;
    this.#onChange = onChange;
  }

  /** Undefined for a public site. It looks nothing up. */
  whyPrivate(site: string): string | undefined {
    const { resolver, privateHosts, publicHosts } = this.#parts;
    const host = hostOf(site);
    if (isIP(host)) return resolver.isPrivate(host) ? `${host} is a private address` : undefined;
    const address = privateHosts.get(host);
    if (address) return `${host} has led to the private address ${address}`;
    if (hasMadeUpName(site)) return undefined;
    if (LOCAL_NAME.test(host)) return `${host} is a local name`;
    return publicHosts.get(host) ? undefined : `the indexer has found no address for ${host}`;
  }

  /** Looks the site's name up, unless that is needless or was done within `maxAgeMs`. It never rejects. */
  async lookUp(site: string, maxAgeMs: number): Promise<void> {
    const { privateHosts, now, log } = this.#parts;
    const host = hostOf(site);
    // What was read from a private address must not come out when the name is given a public one.
    if (isIP(host) || LOCAL_NAME.test(host) || privateHosts.get(host)) return;
    const last = this.#lookups.get(host);
    if (last && now() - (last.endedAt ?? Number.POSITIVE_INFINITY) < maxAgeMs) return last.done;

    const lookup: { done: Promise<void>; endedAt?: number } = {
      done: this.#queue
        .add(() => this.#judge(site, !last), { priority: last ? 0 : 1 })
        .catch((error) => log(`Could not note the address of ${host}: ${error.message}`, 'warn'))
        .finally(() => {
          lookup.endedAt = now();
        }),
    };
    this.#lookups.set(host, lookup);
    return lookup.done;
  }

  /** Forgets the names of all other sites, so that one that is watched again is judged afresh. */
  async keepOnly(sites: string[]): Promise<void> {
    const hosts = new Set(sites.map(hostOf));
    for (const host of this.#lookups.keys()) if (!hosts.has(host)) this.#lookups.delete(host);
    const forgetting = [this.#parts.privateHosts, this.#parts.publicHosts].flatMap((notes) =>
      notes.all().flatMap(([host]) => (hosts.has(host) ? [] : notes.delete(host))),
    );
    await Promise.all(forgetting);
  }

  close(): void {
    this.#isClosed = true;
    this.#queue.clear();
  }

  async #judge(site: string, isFirst: boolean): Promise<void> {
    const host = hostOf(site);
    const { resolver, privateHosts, publicHosts, log } = this.#parts;
    const found = await resolver.resolve(host).catch(({ code }) => (code === 'ENOTFOUND' ? [] : undefined));
    if (this.#isClosed) return;
    const inner = found?.find(({ address }) => resolver.isPrivate(address))?.address;
    const wasPublic = publicHosts.get(host) === true;
    const isPublic = found ? found.length > 0 && !inner : wasPublic;
    if (isPublic !== wasPublic) await (isPublic ? publicHosts.set(host, true) : publicHosts.delete(host));
    if (inner) await privateHosts.set(host, inner);
    if (inner || isPublic !== wasPublic) this.#onChange();
    if (!this.whyPrivate(site) || !(wasPublic || isFirst)) return;
    log(
      `${host} has ${inner ? `the private address ${inner}` : 'no address here'}, so outsiders cannot search it. ` +
        'If it is public, start the indexer with --public-site and its URL.',
      'warn',
    );
  }
}

function hostOf(site: string): string {
  return new URL(site).hostname.replace(/^\[|\]$/g, '');
}
