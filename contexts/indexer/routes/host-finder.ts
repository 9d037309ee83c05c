import { parseAtpAddress } from '../../../atp/addresses/address.ts';
import { keyIn } from '../../../atp/addresses/key-address.ts';
import { publicAddressesOf } from '../../../atp/addresses/private-addresses.ts';
import { WELL_KNOWN_PATH } from '../../../atp/addresses/well-known.ts';
import type { Transport } from '../../../atp/transport.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { Notebook } from '../../runtime/store/tables/notes.ts';
import type { Dialling } from '../../server/network/dialling.ts';
import type { Fetcher, Reach } from '../../sites/crawler/fetching/fetcher.ts';
import { type FoundOffer, lookUpOffer } from './offer-lookup.ts';

/** The site names a server that cannot be reached, or must not be. */
export class UnusableOffer extends Error {}

/** Decides which aglet server a site's detector goes to. */
export class HostFinder {
  readonly #dialling: Dialling;
  readonly #transport: Transport;
  readonly #fetcher: Fetcher;
  /** By `site host`: the hosts that a site has named, and the operator has not. */
  readonly #offered: Notebook<true>;

  constructor(dialling: Dialling, transport: Transport, fetcher: Fetcher, offered: Notebook<true>) {
    this.#dialling = dialling;
    this.#transport = transport;
    this.#fetcher = fetcher;
    this.#offered = offered;
  }

  /** The operator's word, given now or earlier, counts first. Undefined if there is none, and the site offers none. */
  async hostFor(
    site: string,
    via: string | undefined,
    former: string | undefined,
    reach: Reach,
  ): Promise<string | undefined> {
    if (via !== undefined) {
      if (this.isOffered(site, via)) await this.#offered.delete(`${site} ${via}`);
      const { server } = parseAtpAddress(via);
      if (this.#dialling.keptPublic.get(server)) await this.#dialling.keptPublic.delete(server);
      return via;
    }
    if (former !== undefined && !this.isOffered(site, former)) return former;
    const offer = await lookUpOffer(site, this.#fetcher, reach);
    if (!offer) return former;
    await this.#check(offer).catch((cause) => {
      throw new UnusableOffer(`Its ${WELL_KNOWN_PATH} names ${offer.address}. ${messageOf(cause)}`, { cause });
    });
    await this.#offered.set(`${site} ${offer.address}`, true);
    return offer.address;
  }

  isOffered(site: string, host: string): boolean {
    return this.#offered.get(`${site} ${host}`) ?? false;
  }

  async #check({ address, key, isSitePrivate }: FoundOffer): Promise<void> {
    // The address of a host that dials in is its key, and is never dialled.
    const owner = keyIn(address) ?? (await this.#meet(address, isSitePrivate));
    if (key !== undefined && key !== owner) {
      throw new Error(
        `The server there has the key ${owner}, but the site gives ${key}. Another server may be posing as it, ` +
          "or the site's host must run `aglets well-known` again.",
      );
    }
  }

  /** Connecting pins the key that answers, so the detector goes to the one that is checked here. */
  async #meet(address: string, isSitePrivate: boolean): Promise<string> {
    const { host, server } = parseAtpAddress(address);
    if (!isSitePrivate) {
      await publicAddressesOf(host, this.#dialling.resolver);
      await this.#dialling.keptPublic.set(server, true);
    }
    return (await this.#transport.connect(address)).peer.owner;
  }
}
