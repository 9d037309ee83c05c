import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { MIGRATIONS } from '../../../../contexts/runtime/store/schema.ts';
import { Store } from '../../../../contexts/runtime/store/store.ts';
import { mayHaveArrived } from '../../../../contexts/runtime/store/tables/outbox-table.ts';
import { scratchFolder } from '../../../support/scratch.ts';

describe('an outbox of format 1', () => {
  it("learns its digests' pages from the audit log, and holds the posts of owners that were untrusted", async () => {
    const [before, after] = [scratchFolder(), scratchFolder()];
    const site = 'https://example.org/';
    const pages = [{ url: `${site}draft.html`, change: 'added' }];
    const old = new Database(path.join(before, 'aglets.db'), { migrations: MIGRATIONS.slice(0, 1) });
    await old.commit(() => {
      old.run("INSERT INTO untrusted VALUES ('gone', 'home')");
      for (const [owner, at] of Object.entries({ welcome: 5000, gone: 9000 })) {
        const sql = `INSERT INTO outbox (owner, address, port, type, size, posted_at, passport, body)
                     VALUES (?, 'atp://indexer.example', 'digests', 'bytes', ?, ?, '', x'00')`;
        for (const size of [1, 2]) old.run(sql, owner, size, at);
      }
      const note = { event: 'posted', owner: 'welcome', detail: `digest of ${site}`, bytes: 2, pages };
      old.run("INSERT INTO audit VALUES (1, 5001, 1, 'posted welcome', 1, ?)", JSON.stringify(note));
    });
    old.close();

    // In this process, the closed connection keeps its lock until it is collected.
    fs.cpSync(before, after, { recursive: true });
    const store = new Store(path.join(after, 'aglets.db'));
    const rows = store.outbox.all();
    store.close();
    expect(rows.map(({ manifest }) => manifest)).to.eql([undefined, { site, pages }, undefined, undefined]);
    expect(rows.map(({ hold }) => hold !== null)).to.eql([false, false, true, true]);
    expect(rows.map(mayHaveArrived)).to.eql([true, false, true, false]);
  });
});
