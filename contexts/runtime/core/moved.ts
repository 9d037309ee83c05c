import type { AgletRef } from '../../../lib/host-link.ts';

/** Not a failure: the aglet has gone on, and the request should follow it. */
export class Moved extends Error {
  readonly ref: AgletRef;

  constructor(ref: AgletRef) {
    super(`The aglet ${ref.id} has gone to ${ref.address}.`);
    this.ref = ref;
  }
}
