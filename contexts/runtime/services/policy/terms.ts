import type { DomainName } from '../../domains/domain.ts';
import type { Trust, TrustTable } from '../../store/tables/trust-table.ts';
import type { PolicySettings } from './schema.ts';

/** What the operator says of a key when admitting it. */
export interface Terms extends PolicySettings {
  domain?: DomainName;
  /** Forget what was said before. */
  reset?: boolean;
}

/** Lists that a further item adds to. */
const CUMULATIVE = ['excludePaths', 'destinations'] as const;

/**
 * Admit a key. Every limit that it has, or had when it was untrusted, stays unless these terms name it.
 * Call it inside a commit.
 */
export function admitKey(table: TrustTable, key: string, { domain, sites, reset, ...settings }: Terms): Trust {
  const given: PolicySettings = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined));
  const isAdjustment = Object.keys(given).length > 0;
  const present = table.get(key);
  // A class's sites are no limit that was set for this key, but raising a quota must not open every site.
  const isForgotten = reset || (present?.until !== undefined && !isAdjustment);
  const known = isForgotten ? undefined : (present ?? table.formerly(key));
  const policy = { ...known?.policy, ...given };
  for (const name of CUMULATIVE) {
    if (given[name]) policy[name] = [...new Set([...(known?.policy?.[name] ?? []), ...given[name]])];
  }
  table.put({
    key,
    domain: domain ?? (isAdjustment ? known?.domain : undefined) ?? 'sandbox',
    sites: sites ?? known?.sites ?? 'all',
    policy,
  });
  return table.get(key) as Trust;
}
