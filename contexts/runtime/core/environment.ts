import type { Identity } from '../../../atp/identity/identity.ts';
import type { Transport } from '../../../atp/transport.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { AuditLog } from '../services/audit/audit-log.ts';
import type { Admission } from '../services/policy/admission.ts';
import type { Holds } from '../services/policy/holds.ts';
import type { Policies } from '../services/policy/policies.ts';
import type { Quotas } from '../services/policy/quotas.ts';
import type { Reach } from '../services/policy/reach.ts';
import type { Store } from '../store/store.ts';
import type { Events } from './events.ts';
import type { CoreHooks } from './hooks.ts';
import type { Limits } from './limits.ts';
import type { Places } from './places.ts';
import type { Realms } from './realms/realms.ts';
import type { UnsavedCheckpoints } from './resident/unsaved-checkpoints.ts';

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
  readonly hooks: CoreHooks;
  readonly audit: AuditLog;
  readonly checksState: boolean;
  newAgletId(): string;
  isStopping(): boolean;
}
