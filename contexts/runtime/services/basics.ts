import type { Identity } from '../../../atp/identity/identity.ts';
import type { Transport } from '../../../atp/transport.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { Events } from '../core/events.ts';
import type { CoreHooks } from '../core/hooks.ts';
import type { Limits } from '../core/limits.ts';
import type { Places } from '../core/places.ts';
import type { Store } from '../store/store.ts';

/** What the core has for the services. None takes all of it: each picks what it uses. */
export interface Basics {
  readonly identity: Identity;
  readonly store: Store;
  readonly transport: Transport;
  readonly clock: Clock;
  readonly limits: Limits;
  readonly places: Places;
  readonly events: Events;
  readonly hooks: CoreHooks;
  isStopping(): boolean;
}
