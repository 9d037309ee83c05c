import { createHash } from 'node:crypto';
import type { MigratedRow } from './tables.ts';

/** The count and the hash of some rows, whatever their order and whichever database they come from. */
export class RowChecksum {
  rows = 0;
  #sum = 0n;

  constructor(rows: Iterable<MigratedRow> = []) {
    this.add(rows);
  }

  get hash(): string {
    return BigInt.asUintN(256, this.#sum).toString(16).padStart(64, '0');
  }

  add(rows: Iterable<MigratedRow>): void {
    for (const row of rows) {
      this.rows++;
      const hash = createHash('sha256').update(JSON.stringify(row.map(plain)));
      this.#sum += BigInt(`0x${hash.digest('hex')}`);
    }
  }
}

/** SQLite has no booleans, and the two drivers give bytes in different classes. */
function plain(value: unknown): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  return typeof value === 'boolean' ? Number(value) : value;
}
