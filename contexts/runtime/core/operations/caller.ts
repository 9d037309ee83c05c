import type { AgletRef } from '../../../../lib/host-link.ts';
import type { Principal } from '../../services/policy/admission.ts';
import type { Wait } from '../cycles/wait.ts';
import type { Occasion } from '../resident/instance.ts';

/** Who asks, and what waits for the answer. */
export interface Caller extends Principal {
  /** Present when an aglet, on any server, may be held up until this is answered. */
  wait?: Wait;
  /** Present when the caller is an aglet on this server. */
  local?: { id: string; occasion: Occasion | undefined };
}

/** Not a failure: the aglet has gone on, and the request should follow it. */
export class Moved extends Error {
  readonly ref: AgletRef;

  constructor(ref: AgletRef) {
    super(`The aglet ${ref.id} has gone to ${ref.address}.`);
    this.ref = ref;
  }
}
