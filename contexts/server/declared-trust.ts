import { isDeepStrictEqual } from 'node:util';
import { isPublicKey } from '../../atp/identity/identity.ts';
import { messageOf } from '../../lib/error-record.ts';
import { IllegalArgumentException } from '../../lib/exceptions.ts';
import { normalizeSiteUrl } from '../common/site-url.ts';
import { checked } from '../runtime/core/schemas.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { policySchema } from '../runtime/services/policy/schema.ts';
import { admitKey } from '../runtime/services/policy/terms.ts';
import type { Store } from '../runtime/store/store.ts';
import type { Trust } from '../runtime/store/tables/trust-table.ts';
import type { Hooks } from './hooks.ts';
import type { ServerOptions } from './server-options.ts';

type Terms = Pick<Trust, 'domain' | 'sites'>;

/**
 * Brings the store's trust in line with what has changed in the declarations since they were last given.
 * An unchanged one is not applied again: a restart must not readmit a key that the operator has untrusted.
 * Checks them, and returns how to do that, which gives the keys that it has untrusted.
 */
export function declareTrust(
  { trust: declarations }: ServerOptions,
  store: Store,
  warn: (text: string) => void,
): () => Promise<string[]> {
  if (!declarations) return async () => [];
  const wrong = declarations.find(({ key }) => !isPublicKey(key));
  if (wrong) throw new IllegalArgumentException(`"${wrong.key}" is not a server's id.`);
  const declared = new Map<string, Terms>(
    declarations.map(({ key, domain = 'sandbox', sites = 'all' }) => [
      key,
      { domain, sites: sites === 'all' ? sites : sites.map(normalizeSiteUrl) },
    ]),
  );
  const notes = store.notes<Record<string, Terms>>('declared-trust');
  return async () => {
    const earlier = notes.get('keys') ?? {};
    const dropped = Object.keys(earlier).filter((key) => !declared.has(key));
    const changed = [...declared].filter(([key, terms]) => !isDeepStrictEqual(earlier[key], terms));
    const untrusted = dropped.filter((key) => store.trust.get(key));
    if (dropped.length + changed.length > 0) {
      await store.commit(() => {
        for (const key of untrusted) store.trust.withdraw(key, 'home');
        for (const [key, { domain, sites }] of changed) {
          // An entry that has never named sites does not undo what a command has said of them.
          const isSilent = sites === 'all' && (earlier[key]?.sites ?? 'all') === 'all';
          admitKey(store.trust, key, { domain, sites: isSilent ? undefined : sites });
        }
      });
      // After the change, so that a crash between the two only repeats it.
      await notes.set('keys', Object.fromEntries(declared));
    }
    for (const [key, terms] of declared) {
      const { domain, sites } = store.trust.get(key) ?? {};
      if (isDeepStrictEqual({ domain, sites }, terms)) continue;
      const fact = domain ? 'has other rights than the config file gives it' : 'is in the config file, but not trusted';
      warn(`The key ${key} ${fact}, since a later command said so. Change its entry, or run \`aglets trust\`.`);
    }
    return untrusted;
  };
}

/** Policy comes first, so that a key which is admitted by the same reload never runs without its limits. */
export function reloadConsent(runtime: Runtime, store: Store, hooks: Hooks, warn: (text: string) => void): void {
  hooks.onReload(['policy', 'trust'], (next) => {
    const policy = checked(policySchema, next.policy ?? {}, 'policy');
    const declare = declareTrust(next, store, warn);
    return async () => {
      runtime.policies.configure(policy);
      const untrusted = await declare();
      await runtime.enforcer.review();
      // A home that is down must not hold up the reload.
      for (const key of untrusted)
        runtime.enforcer
          .untrust(key)
          .catch((error) => warn(`The aglets of ${key} were not sent home: ${messageOf(error)}`));
    };
  });
}
