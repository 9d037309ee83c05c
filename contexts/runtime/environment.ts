import type { Identity } from '../../atp/identity/identity.ts';
import type { Transport } from '../../atp/transport.ts';
import type { Store } from '../store/store.ts';
import type { AuditLog } from './audit/audit-log.ts';
import type { Events } from './events.ts';
import type { Limits } from './limits.ts';
import type { Places } from './places.ts';
import type { Admission } from './policy/admission.ts';
import type { Holds } from './policy/holds.ts';
import type { Policies } from './policy/policies.ts';
import type { Quotas } from './policy/quotas.ts';
import type { Reach } from './policy/reach.ts';
import type { Realms } from './realms/realms.ts';
import type { UnsavedCheckpoints } from './resident/unsaved-checkpoints.ts';
import type { Clock } from './time/clock.ts';

/** What every part of a runtime stands on. */
export interface Environment {
  readonly identity: Identity;
  readonly store: Store;
  readonly unsaved: UnsavedCheckpoints;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly limits: Limits;
  readonly places: Places;
  readonly admission: Admission;
  readonly policies: Policies;
  readonly quotas: Quotas;
  readonly reach: Reach;
  readonly holds: Holds;
  readonly realms: Realms;
  readonly events: Events;
  readonly audit: AuditLog;
  readonly checksState: boolean;
  newAgletId(): string;
  isStopping(): boolean;
}
