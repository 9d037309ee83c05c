import type { HostLink } from '../host-link.ts';
import { Printable } from '../printable.ts';
import { Parcel } from './parcel.ts';
import type { Site } from './site.ts';

/** By its name, a site that is kept in a field is recognised. */
class LinkedSite extends Printable {
  declare url: string;

  override toJSON(): object {
    return { url: this.url };
  }
}

/** The aglet's end of a host's site service. */
export function linkedSite(link: HostLink, site: string): Site {
  const calls: Site = {
    url: site,
    survey: (options) => link.call('siteSurvey', { site, isRoutine: options?.isRoutine }),
    acceptOutage: () => link.call('siteAcceptOutage', { site }),
    changedSince: (cursor, limit) => link.call('siteChangedSince', { site, cursor, limit }),
    read: (urls, rules) => link.call('siteRead', { site, urls, rules }),
    getContents: (versions) => link.call('siteContents', { site, versions }),
    confirm: (epoch, seq, exceptRemovals) => link.call('siteConfirm', { site, epoch, seq, exceptRemovals }),
    negotiate: (maxDelayMs) => link.call('siteNegotiate', { site, maxDelayMs }),
    listen: (kind) => link.call('siteListen', { site, kind }),
    async pack(digest) {
      const { handle, size } = await link.call('sitePack', { site, digest });
      return new Parcel(handle, size);
    },
  };
  return Object.assign(new LinkedSite(), calls);
}
