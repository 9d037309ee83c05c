import { Table } from './table.ts';

/** Aglets' code, by hash. */
export class BundleTable extends Table {
  has(hash: string): boolean {
    return this.db.getCached('SELECT 1 FROM bundles WHERE hash = ?', hash) !== undefined;
  }

  text(hash: string): string | undefined {
    return this.db.value<string>('SELECT text FROM bundles WHERE hash = ?', hash);
  }

  put({ hash, text }: { hash: string; text: string }): void {
    this.db.runUncaching('REPLACE INTO bundles (hash, text, stored_at) VALUES (?, ?, ?)', hash, text, this.db.now());
  }

  forgetUnused(before: number): void {
    this.db.runUncaching('DELETE FROM bundles WHERE stored_at < ? AND hash NOT IN (SELECT bundle FROM aglets)', before);
  }
}
