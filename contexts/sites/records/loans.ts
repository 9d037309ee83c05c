/** Far more than visitors read ahead of their packing. */
const LOAN_LIMIT = 5000;

/**
 * Counts how often visitors were given each version of a site's pages, less how often they have packed it.
 * Content that is packed as often as it was given is awaited by nobody. A restart forgets the counts.
 */
export class Loans {
  /** The stalest comes first. */
  readonly #loans = new Map<string, { open: number; at: number }>();

  lend(version: string, now: number): void {
    const open = (this.#loans.get(version)?.open ?? 0) + 1;
    this.#loans.delete(version);
    this.#loans.set(version, { open, at: now });
    for (const other of this.#loans.keys()) {
      if (this.#loans.size <= LOAN_LIMIT) break;
      this.#loans.delete(other);
    }
  }

  settle(version: string): void {
    const loan = this.#loans.get(version);
    if (loan && loan.open > 0) loan.open--;
  }

  /** Undefined for a version that was not given lately. */
  openCount(version: string): number | undefined {
    return this.#loans.get(version)?.open;
  }

  forgetBefore(time: number): void {
    for (const [version, { at }] of this.#loans) {
      if (at >= time) break;
      this.#loans.delete(version);
    }
  }
}
