import { AgletProxy } from '../aglet-proxy.ts';
import { messageOf } from '../error-record.ts';
import { IllegalArgumentException, IllegalStateException } from '../exceptions.ts';
import { type AgletRef, type HostLink, type Serialized, serviceLink } from '../host-link.ts';
import { Printable } from '../printable.ts';
import type { TypedProxy } from '../protocol.ts';
import { deserialize, serialize } from '../serialization.ts';
import type { Destination } from '../ticket.ts';
import type { Host, HostListQueries } from './hosts.ts';

/** The kind of message that tells a watcher to search again. Its argument is the service's name. */
export const DIRECTORY_CHANGED = 'directory:changed';

const SEARCH_MS = 3000;

declare const types: unique symbol;

/**
 * A service's name, which may also carry the types of its description and its protocol.
 *
 * @example
 * const SHOP: ServiceName<{ city: string }, Selling> = 'shop';
 */
export type ServiceName<Description = unknown, Protocol = unknown> = string & {
  readonly [types]?: [Description, Protocol];
};

/** An aglet that offers a service. */
export interface DirectoryEntry<Description = unknown, Protocol = unknown> {
  proxy: TypedProxy<Protocol>;
  /** Its owner's public key. For an entry on another host, it is that host's word. */
  owner: string;
  description: Description;
  /** The address of the context where it is listed. */
  host: string;
}

/** What the hosts have answered to `searchAll`. */
export interface SearchOutcome<Description = unknown, Protocol = unknown> {
  entries: DirectoryEntry<Description, Protocol>[];
  /** The hosts that gave no answer in time. */
  missed: (Host & { reason: string })[];
}

/** @internal */
export interface EntryRecord {
  aglet: AgletRef;
  owner: string;
  description: Serialized;
}

/** @internal */
export interface DirectoryCalls {
  searchDirectory(args: { service: string; address: string; timeout: number }): EntryRecord[];
}

/** @internal */
export interface DirectoryQueries extends HostListQueries {
  /** Null removes it. */
  setService(args: { service: string; description: Serialized | null }): void;
  /** Without an address, on all the aglet's hosts. */
  watchDirectory(args: { service: string; address?: string }): void;
  unwatchDirectory(args: { service: string }): void;
}

/**
 * An aglet's private entries are in its state. Its host needs no index of them, and there they count against its own
 * memory, so they need no limit of their own.
 */
interface Keeper {
  directoryNames?: Map<string, AgletProxy>;
}

/**
 * Where aglets offer services and find each other. An entry is part of its aglet: it is listed in the context where
 * the aglet is, also while that is inactive, is copied to a clone, and ends with the aglet.
 * An aglet offers only its own services in public. What it names other aglets, with `bind`, is private to it.
 *
 * @example
 * directory.register('shop', { city: 'Oslo' });
 * const { entries } = await directory.searchAll('shop');
 */
export class Directory extends Printable {
  readonly #link: HostLink;
  readonly #host: HostLink<DirectoryCalls, DirectoryQueries>;
  readonly #url: string;
  readonly #keeper?: () => Keeper | undefined;

  /** @internal */
  constructor(link: HostLink, hostingURL: string, keeper?: () => object | undefined) {
    super();
    this.#link = link;
    this.#host = serviceLink(link);
    this.#url = hostingURL;
    this.#keeper = keeper;
  }

  /** Offer a service, or describe it anew. Everybody whom the aglet's host admits can read the description. */
  register<Description>(
    service: ServiceName<Description>,
    ...[description]: unknown extends Description ? [description?: unknown] : [description: NoInfer<Description>]
  ): void {
    const text = serialize(description ?? null, { describe: (path) => `description${path}` });
    this.#host.ask('setService', { service, description: text });
  }

  unregister(service: string): void {
    this.#host.ask('setService', { service, description: null });
  }

  /** Give any aglet a name, which only this aglet's `lookup` knows. There may be as many as its state has room for. */
  bind(name: string, aglet: AgletProxy): void {
    checkName(name);
    if (!(aglet instanceof AgletProxy)) throw new IllegalArgumentException(`Bind "${name}" to an AgletProxy.`);
    const keeper = this.#keeper?.();
    if (!keeper) throw new IllegalStateException('Only an aglet can bind a name, from its onCreation on.');
    keeper.directoryNames ??= new Map();
    keeper.directoryNames.set(name, aglet);
  }

  unbind(name: string): void {
    checkName(name);
    this.#keeper?.()?.directoryNames?.delete(name);
  }

  /** The aglet that this one has bound to the name; or else one that offers a service of that name here; or null. */
  async lookup(name: string): Promise<AgletProxy | null> {
    checkName(name);
    const bound = this.#keeper?.()?.directoryNames?.get(name);
    if (bound) return bound;
    const entries = await this.search(name).catch((error) => {
      // No service could have that name.
      if (error instanceof IllegalArgumentException) return [];
      throw error;
    });
    return entries[0]?.proxy ?? null;
  }

  /** Those that offer the service in one context, by default this one. Rejects if that gives no answer in 3 s. */
  search<Description, Protocol>(
    service: ServiceName<Description, Protocol>,
    address: Destination = this.#url,
  ): Promise<DirectoryEntry<Description, Protocol>[]> {
    return this.#searchAt(service, String(address), SEARCH_MS);
  }

  /** Ask all of `getHosts()` at once, and wait at most `timeout` milliseconds. An aglet that is moving can be missed. */
  async searchAll<Description, Protocol>(
    service: ServiceName<Description, Protocol>,
    timeout = SEARCH_MS,
  ): Promise<SearchOutcome<Description, Protocol>> {
    const hosts = this.#host.ask('listHosts', {});
    const answers = await Promise.allSettled(
      hosts.map(({ address }) => this.#searchAt<Description, Protocol>(service, address, timeout)),
    );
    // One that is moving can also be listed at both ends.
    const found = new Map<string, DirectoryEntry<Description, Protocol>>();
    const missed: SearchOutcome['missed'] = [];
    for (const [index, answer] of answers.entries()) {
      if ('value' in answer)
        for (const entry of answer.value) found.set(`${entry.proxy.getAgletID()} ${entry.owner}`, entry);
      else missed.push({ ...(hosts[index] as Host), reason: messageOf(answer.reason) });
    }
    // The caller's own mistake fails on this host too.
    const [first] = answers;
    if (
      missed.length === hosts.length &&
      first &&
      'reason' in first &&
      first.reason instanceof IllegalArgumentException
    )
      throw first.reason;
    return { entries: [...found.values()], missed };
  }

  /**
   * Get the message `DIRECTORY_CHANGED` when the service's entries in one context change, and at once if it has any.
   * A host that stops answering counts as empty. It lasts until the aglet leaves or is deactivated, so call it in `run`.
   */
  watch(service: string, address: Destination = this.#url): void {
    this.#host.ask('watchDirectory', { service, address: String(address) });
  }

  /** Like `watch`, on all of `getHosts()`, and on those that join the class later. */
  watchAll(service: string): void {
    this.#host.ask('watchDirectory', { service });
  }

  /** End every watch of that service. */
  unwatch(service: string): void {
    this.#host.ask('unwatchDirectory', { service });
  }

  override toJSON(): object {
    return { hostingURL: this.#url };
  }

  async #searchAt<Description, Protocol>(
    service: string,
    address: string,
    timeout: number,
  ): Promise<DirectoryEntry<Description, Protocol>[]> {
    const records = await this.#host.call('searchDirectory', { service, address, timeout });
    return records.flatMap(({ aglet, owner, description: text }) => {
      try {
        const description = deserialize<Description>(text, { link: this.#link });
        // Another server could name any aglet.
        return {
          proxy: AgletProxy.of(aglet, this.#link, 'value').as<Protocol>(),
          owner,
          description,
          host: aglet.address,
        };
      } catch (error) {
        // One owner's damaged entry must not hide the others.
        console.warn(`The entry of the aglet ${aglet.id} for "${service}" is left out: ${messageOf(error)}`);
        return [];
      }
    });
  }
}

function checkName(name: unknown): void {
  if (typeof name !== 'string') throw new IllegalArgumentException(`A name is a string, not ${typeof name}.`);
}
