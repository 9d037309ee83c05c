import type { Settings } from './settings.ts';

/** What is valid, and yet more likely a slip than meant. A site may be away for a while, so it is no error. */
export function doubtsAbout(settings: Settings): string[] {
  const { trust, policy } = settings;
  const grants = [...trust, policy?.defaults, ...Object.values(policy?.owners ?? {})];
  return unofferedSites(
    grants.flatMap((grant) => (Array.isArray(grant?.sites) ? grant.sites : [])),
    settings,
  );
}

/** A sentence for each of the granted sites that the server does not offer. */
export function unofferedSites(granted: string[], { sites }: Settings): string[] {
  const offered = sites.map(({ url }) => url);
  return [...new Set(granted)]
    .filter((url) => !offered.includes(url))
    .map((url) => `${url} is granted, but is not a site of this server, which offers ${offered.join(', ') || 'none'}.`);
}
