import type { RuntimeBasics } from '../core/core.ts';
import type { AuditLog } from './audit/audit-log.ts';
import type { PolicyParts } from './policy/policy-parts.ts';

/** Audit and policy are the two services that the others build on. */
export type SharedParts = RuntimeBasics & PolicyParts & { audit: AuditLog };

/** How a service says which of them it uses. */
export type Needs<Name extends keyof SharedParts> = Pick<SharedParts, Name>;
