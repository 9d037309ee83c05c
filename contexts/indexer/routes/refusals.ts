import { withIds } from '../../../atp/addresses/key-address.ts';
import type { Notebook } from '../../runtime/store/tables/notes.ts';

/**
 * Whether a failure is a host's refusal of this indexer or of this site. A digest's `error` and a description's
 * `waiting` carry only words, and hosts upgrade separately, so these words are part of the wire.
 */
export function saysTurnedOut(site: string, failure: string): boolean {
  return ['does not trust', 'no longer trusts', `does not offer ${site} to`].some((words) => failure.includes(words));
}

/** The sites whose hosts have turned this indexer out, and how. It is stored, since the host may then go down. */
export class Refusals {
  readonly #reasons: Notebook<string>;

  constructor(reasons: Notebook<string>) {
    this.#reasons = reasons;
  }

  of(site: string): string | undefined {
    return this.#reasons.get(site);
  }

  async note(site: string, reason: string): Promise<void> {
    if (this.of(site) !== withIds(reason)) await this.#reasons.set(site, withIds(reason));
  }

  /** Does nothing unless the failure is a refusal. */
  async noteFailure(site: string, failure: string): Promise<void> {
    if (saysTurnedOut(site, failure)) await this.note(site, failure);
  }

  /** Its host has a working detector again, or the operator has decided otherwise. */
  async lift(site: string): Promise<void> {
    if (this.of(site) !== undefined) await this.#reasons.delete(site);
  }
}
