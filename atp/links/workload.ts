import { type AtpLimits, MAX_STRANGER_BODY_BYTES } from '../limits.ts';

/** The request bodies that a server's handler holds, for all its links. No key, and no crowd of strangers, gets all the room. */
export class Workload {
  readonly #limits: AtpLimits;
  readonly #byOwner = new Map<string, number>();
  #bytes = 0;

  constructor(limits: AtpLimits) {
    this.#limits = limits;
  }

  /** Why there is no room for that body, if there is none. */
  objectionTo(owner: string, bytes: number, isWelcome: boolean): string | undefined {
    const { maxBytesInFlight, maxHandledBytes } = this.#limits;
    const share = (this.#byOwner.get(owner) ?? 0) + bytes;
    if (share > maxBytesInFlight) return 'Too much is in progress for your key.';
    // Everybody begins as a stranger, so a first request must get in however many others there are.
    const room = isWelcome || share <= MAX_STRANGER_BODY_BYTES ? maxHandledBytes : maxHandledBytes / 4;
    return this.#bytes + bytes > room ? 'Too much is in progress on this server.' : undefined;
  }

  /** Positive to take room, negative to give it back. */
  change(owner: string, bytes: number): void {
    const share = (this.#byOwner.get(owner) ?? 0) + bytes;
    this.#bytes += bytes;
    if (share > 0) this.#byOwner.set(owner, share);
    else this.#byOwner.delete(owner);
  }
}
