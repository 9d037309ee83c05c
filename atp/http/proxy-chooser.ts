import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Resolver } from '../addresses/private-addresses.ts';
import {
  type HttpProxy,
  hostOf,
  isThisMachine,
  type ProxySettings,
  type UnusableProxy,
} from '../connections/proxy-settings.ts';

export interface ProxyChoice {
  proxy: HttpProxy | UnusableProxy;
  /** As far as this machine can tell. The proxy looks the name up again, and may be told otherwise. */
  isPrivate: boolean;
}

/** Where only the proxy can resolve outside names, a lookup here may hang, and is not worth repeating for each request. */
const LOOKUP_WAIT_MS = 3000;
const LOOKUP_LIFE_MS = 60_000;
/** A single label, or an ending that the public DNS does not have. */
const INNER_NAME = /^[^.]+\.?$|\.(internal|intranet|local|localdomain|lan|corp|home|private|home\.arpa)\.?$/;

/** Decides which requests go through a proxy, and finds out what it can of where they lead. */
export class ProxyChooser {
  readonly #settings?: ProxySettings;
  readonly #resolver: Resolver;
  readonly #lookups = new Map<string, Promise<LookupAddress[]>>();

  constructor(settings: ProxySettings | undefined, resolver: Resolver) {
    this.#settings = settings;
    this.#resolver = resolver;
  }

  /** Undefined for a direct connection. */
  async choose(url: URL): Promise<ProxyChoice | undefined> {
    const proxy = this.#settings?.proxyFor(url);
    if (!proxy) return undefined;
    const host = hostOf(url);
    const addresses = isIP(host) ? [host] : (await this.#lookUp(host)).map(({ address }) => address);
    if (addresses.length === 0) return { proxy, isPrivate: INNER_NAME.test(host) };
    if (addresses.every(isThisMachine)) return undefined;
    return { proxy, isPrivate: addresses.some((address) => this.#resolver.isPrivate(address)) };
  }

  #lookUp(host: string): Promise<LookupAddress[]> {
    const known = this.#lookups.get(host);
    if (known) return known;
    const lookup = Promise.race([
      this.#resolver.resolve(host).catch(() => []),
      sleep(LOOKUP_WAIT_MS, [], { ref: false }),
    ]);
    this.#lookups.set(host, lookup);
    setTimeout(() => this.#lookups.delete(host), LOOKUP_LIFE_MS).unref();
    return lookup;
  }
}
