import type { Store } from '../../store/store.ts';
import type { AuditEntry } from '../../store/tables/audit-entry.ts';
import { NOT_ADMITTED } from './notes.ts';

/** A key that was lately turned away for want of trust. But for the key, all its text is its own. */
export interface Applicant extends Pick<AuditEntry, 'className' | 'claim'> {
  key: string;
  attempts: number;
  lastAt: number;
}

const REFUSALS_READ = 2000;
const MOST_SITES = 100;

/** The newest first. Keys that the operator has since trusted or untrusted are decided, and left out. */
export function applicantsIn({ audit, trust }: Store): Applicant[] {
  const applicants = new Map<string, Applicant>();
  for (const { owner: key, at, count, detail, className, claim } of audit.lastRefusals(REFUSALS_READ)) {
    if (!detail?.endsWith(NOT_ADMITTED)) continue;
    const applicant = applicants.get(key) ?? { key, attempts: 0, lastAt: at };
    applicant.attempts += count;
    applicant.className ??= className;
    // An indexer sends one aglet for each site.
    const sites = [...new Set([...(applicant.claim?.sites ?? []), ...(claim?.sites ?? [])])];
    applicant.claim ??= claim;
    if (applicant.claim && sites.length > 0) applicant.claim.sites = sites.slice(0, MOST_SITES);
    applicants.set(key, applicant);
  }
  return [...applicants.values()].filter(({ key }) => !trust.get(key) && !trust.fateOf(key));
}
