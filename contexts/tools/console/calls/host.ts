import { checkPublicKey } from '../../../../atp/identity/identity.ts';
import type { Listing } from '../../../runtime/core/resident/residents.ts';
import { checked } from '../../../runtime/core/schemas.ts';
import { type Applicant, applicantsIn } from '../../../runtime/services/audit/applicants.ts';
import type { OwnerUsage } from '../../../runtime/services/policy/public-types.ts';
import { settingsSchema } from '../../../runtime/services/policy/schema.ts';
import { admitKey } from '../../../runtime/services/policy/terms.ts';
import type { AuditEntry } from '../../../runtime/store/tables/audit-entry.ts';
import type { AuditFilter } from '../../../runtime/store/tables/audit-table.ts';
import type { Trust } from '../../../runtime/store/tables/trust-table.ts';
import type { PolicyCommands } from '../../../server/control/policy-commands.ts';
import type { Paged, PageRequest } from '../protocol.ts';
import { pageOf } from '../server/paging.ts';
import { type ConsoleParts, pickCommands } from '../server/parts.ts';
import { inField } from './in-field.ts';

const COMMANDS = ['untrust', 'evict'] as const;
const AUDIT_PAGE_SIZE = 50;

export type HostCalls = Pick<PolicyCommands, (typeof COMMANDS)[number]> & {
  applicants(args: PageRequest): Promise<Paged<Applicant>>;
  /** Keys that were refused or untrusted. */
  barred(args: PageRequest): Promise<Paged<string>>;
  offeredSites(args: object): Promise<string[]>;
  /** The sites that a key had when it was untrusted, and the flags that hold again when it is admitted. */
  formerTerms(args: { key: string }): Promise<Pick<Trust, 'sites' | 'policy'> | null>;
  /** Always into the sandbox: only the command line gives more. Without `sites`, to those that it had, or else all. */
  admit(args: { key: string; sites?: Trust['sites'] }): Promise<void>;
  refuse(args: { key: string }): Promise<void>;
  owners(args: PageRequest): Promise<Paged<OwnerUsage>>;
  visitors(args: PageRequest): Promise<Paged<Listing>>;
  /** The newest first. */
  auditPage(args: Omit<AuditFilter, 'limit'>): Promise<{ entries: AuditEntry[]; hasOlder: boolean }>;
};

export function hostCalls({ runtime, store, sites, commands, changed, onClose }: ConsoleParts): HostCalls {
  const isVisitor = ({ owner }: { owner: string }): boolean => runtime.policies.isVisitor(owner);
  onClose(runtime.audit.listen(() => changed('audit')));

  async function decide(key: string, record: () => void): Promise<void> {
    inField('Key', () => checkPublicKey(key));
    if (!isVisitor({ owner: key })) throw new Error("Key: That is this server's own key.");
    await store.commit(() => {
      if (store.trust.get(key)) throw new Error('Key: That key is admitted already. The Visitors page shows it.');
      record();
    });
    await runtime.enforcer.review();
    changed('audit');
  }

  return {
    ...pickCommands(commands as PolicyCommands, COMMANDS),
    applicants: async (page) =>
      pageOf(applicantsIn(store), page, ({ key, className = '', claim }) => `${key} ${className} ${claim?.home ?? ''}`),
    barred: async (page) => pageOf(store.trust.withdrawn(), page, (key) => key),
    offeredSites: async () => sites.urls,
    formerTerms: async ({ key }) => store.trust.formerly(key) ?? null,
    admit: ({ key, sites }) =>
      decide(key, () => admitKey(store.trust, key, checked(settingsSchema, { sites }, 'admit'))),
    refuse: ({ key }) => decide(key, () => store.trust.withdraw(key, 'home')),
    owners: async (page) => pageOf(runtime.quotas.usage().filter(isVisitor), page, ({ owner }) => owner),
    visitors: async (page) =>
      pageOf(
        runtime.residents.list().filter(isVisitor),
        page,
        ({ id, className, owner }) => `${id} ${className} ${owner}`,
      ),
    async auditPage(filter) {
      const entries = await runtime.audit.list({ ...filter, limit: AUDIT_PAGE_SIZE + 1 });
      return { entries: entries.reverse().slice(0, AUDIT_PAGE_SIZE), hasOlder: entries.length > AUDIT_PAGE_SIZE };
    },
  };
}
