import http from 'node:http';
import { Router } from 'express';
import { isLoopback } from '../../../atp/addresses/network.ts';
import type { Hooks } from '../hooks.ts';
import type { ServerOptions } from '../server-options.ts';
import { proxyMatcher } from './proxies.ts';

export const HTTP_LIMITS = {
  maxHeaderSize: 16 * 1024,
  headersTimeout: 10_000,
  requestTimeout: 120_000,
  /** With no byte in either direction. Well above the longest poll. */
  idleTimeout: 90_000,
};

/** Node's own defaults wait minutes for a slow sender, and for ever for a client that does not read. */
export function publicHttpServer({ idleTimeout, ...limits } = HTTP_LIMITS): http.Server {
  return http
    .createServer({ ...limits, connectionsCheckingInterval: Math.ceil(limits.headersTimeout / 10) })
    .setTimeout(idleTimeout);
}

/** Whom the public port believes, and whether it answers searches. Both follow a reload. */
export class PublicAccess {
  #matchesProxy: (address: string) => boolean = () => false;
  #offersSearch = true;

  constructor(options: ServerOptions, hooks: Hooks) {
    const prepare = ({ proxies = [], publicSearch = true }: ServerOptions): (() => void) => {
      const matcher = proxyMatcher(proxies);
      return () => {
        this.#matchesProxy = matcher;
        this.#offersSearch = publicSearch;
      };
    };
    prepare(options)();
    hooks.onReload(['proxies', 'publicSearch'], prepare);
  }

  readonly isProxy = (address: string): boolean => this.#matchesProxy(address);

  readonly standsForMany = (address: string): boolean => isLoopback(address) || this.isProxy(address);

  /** `search`, for as long as it is switched on. */
  gate(search: Router | undefined): Router {
    return Router().use((request, response, next) =>
      search && this.#offersSearch ? search(request, response, next) : next(),
    );
  }
}
