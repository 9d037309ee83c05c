import type { Instance } from '../../core/resident/instance.ts';
import type { KeyRange, StorageName, StorageTable } from '../../store/tables/storage-table.ts';

export interface Change {
  clears?: boolean;
  /** Null deletes. */
  entries: Map<string, string | null>;
}

/** A storage as its writer sees it: what is stored, under what it has staged. */
export class Draft {
  readonly writer: Instance;
  /** Only the latest change to each key, so that a read costs the same however many there were. */
  readonly #staged = new Map<string, { change: Change; order: string }>();
  #clearing?: Change;

  constructor(writer: Instance) {
    this.writer = writer;
  }

  add(change: Change): void {
    if (change.clears) {
      this.#clearing = change;
      this.#staged.clear();
    }
    for (const key of change.entries.keys()) this.#staged.set(key, { change, order: orderOf(key) });
  }

  /** The store has it now. */
  forget(change: Change): void {
    if (this.#clearing === change) this.#clearing = undefined;
    for (const key of change.entries.keys()) if (this.#staged.get(key)?.change === change) this.#staged.delete(key);
  }

  get(table: StorageTable, storage: StorageName, key: string): string | null {
    const staged = this.#staged.get(key);
    if (staged) return staged.change.entries.get(key) ?? null;
    return this.#clearing ? null : table.get(storage, key);
  }

  list(table: StorageTable, storage: StorageName, range: KeyRange): [string, string][] {
    const after = orderOf(range.after);
    const found: { key: string; value: string; order: string }[] = [];
    let deletions = 0;
    for (const [key, { change, order }] of this.#staged) {
      if (order <= after || !key.startsWith(range.prefix)) continue;
      const value = change.entries.get(key) ?? null;
      if (value === null) deletions++;
      else found.push({ key, value, order });
    }
    // Each staged deletion may hide one of the stored entries.
    const stored = this.#clearing ? [] : table.list(storage, { ...range, limit: range.limit + deletions });
    for (const [key, value] of stored) if (!this.#staged.has(key)) found.push({ key, value, order: orderOf(key) });
    return found
      .sort((one, other) => (one.order < other.order ? -1 : 1))
      .slice(0, range.limit)
      .map(({ key, value }) => [key, value]);
  }
}

/** Text that sorts as the store sorts keys: by their UTF-8 bytes. */
function orderOf(key: string): string {
  return Buffer.from(key).toString('latin1');
}
