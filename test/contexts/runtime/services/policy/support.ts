import type { PolicySettingsInput } from '../../../../../contexts/runtime/services/policy/public-types.ts';
import type { TestServer, useServers } from '../../../../support/servers.ts';
import { witness } from '../../../../support/witness.ts';

/** A host, and a home that it trusts on these terms. Unless told otherwise they run aglets natively, which starts sooner. */
export async function startVisit(
  start: ReturnType<typeof useServers>,
  terms: PolicySettingsInput & { domain?: 'sandbox' } = {},
) {
  const [host, home] = await Promise.all([start(), start({ domain: 'trusted' })]);
  const trust = (more: PolicySettingsInput = {}) => host.trust(home, { domain: 'trusted', ...terms, ...more });
  await trust();
  const visit = async (scripts?: Record<string, string>) => (await witness(home, scripts)).dispatch(host.url);
  const usage = () => host.server.usage().find(({ owner }) => owner === home.server.id) as Usage;
  return { host, home, trust, visit, usage };
}

type Usage = ReturnType<TestServer['server']['usage']>[number];

/** A span of hours that is far from now. */
export function closedHours() {
  const hour = new Date().getUTCHours();
  return `${(hour + 6) % 24}:00-${(hour + 7) % 24}:00`;
}
