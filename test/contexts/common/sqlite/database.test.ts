import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { Database, type DatabaseOptions } from '../../../../contexts/common/sqlite/database.ts';
import { rejectionOf, scratchFolder } from '../../../support/scratch.ts';

describe('a database', () => {
  const FIRST = 'CREATE TABLE notes (text TEXT NOT NULL)';
  const opened: Database[] = [];
  let file: string;

  function open(options: Partial<DatabaseOptions> = {}) {
    const db = new Database(file, { migrations: [FIRST], ...options });
    opened.push(db);
    return db;
  }
  const insert = (db: Database, text: string) => db.run('INSERT INTO notes (text) VALUES (?)', text);
  const add = (db: Database, text: string) => db.commit(() => insert(db, text));
  const stored = () =>
    open()
      .all<{ text: string }>('SELECT text FROM notes')
      .map(({ text }) => text);

  beforeEach(() => {
    file = path.join(scratchFolder(), 'test.db');
  });
  afterEach(() => {
    for (const db of opened.splice(0)) db.close();
  });

  it('commits what comes together in one go, in order', async () => {
    const flushes: (() => void)[] = [];
    const db = open({ defer: (flush) => flushes.push(flush) });
    const commits = [add(db, 'a'), add(db, 'b'), db.commit(stored)];
    expect(flushes).to.have.length(1);
    flushes[0]?.();
    expect(await Promise.all(commits)).to.deep.equal([1, 1, []]);
    expect(stored()).to.deep.equal(['a', 'b']);
  });

  it('flushes the disk unless all of a group may be lost', async () => {
    const db = open();
    const [NORMAL, FULL] = [1, 2];
    const mode = (mayBeLost: boolean) => db.commit(() => db.all('PRAGMA synchronous'), { mayBeLost });
    expect(await mode(true)).to.eql([{ synchronous: NORMAL }]);
    expect((await Promise.all([mode(true), mode(false)]))[0]).to.eql([{ synchronous: FULL }]);
    await rejectionOf(db.commit(() => expect.fail(), { mayBeLost: true }));
    expect(db.count('PRAGMA synchronous')).to.equal(FULL);
  });

  describe('with a cached row', () => {
    const cached = (db: Database) => db.getCached<{ text: string }>('SELECT text FROM notes')?.text;
    const write = (db: Database, text: string) => db.runUncaching('INSERT INTO notes (text) VALUES (?)', text);

    it('sees its own write', async () => {
      const db = open();
      expect(cached(db)).to.equal(undefined);
      await db.commit(() => write(db, 'a'));
      expect(cached(db)).to.equal('a');
    });

    it('forgets a write that is undone, even within its group', async () => {
      const db = open();
      const fail = () => {
        write(db, 'undone');
        throw new Error(cached(db));
      };
      const [failure, seen] = await Promise.all([rejectionOf(db.commit(fail)), db.commit(() => cached(db))]);
      expect([failure.message, seen]).to.deep.equal(['undone', undefined]);
    });

    it("sees another connection's write, in a transaction and outside one", async () => {
      const [db, other] = [open(), open()];
      expect(cached(db)).to.equal(undefined);
      insert(other, 'a');
      expect(await db.commit(() => cached(db))).to.equal('a');
      other.run("UPDATE notes SET text = 'b'");
      await sleep(5);
      expect(cached(db)).to.equal('b');
    });
  });

  it('undoes a failing transaction, and keeps the others of its group', async () => {
    const db = open();
    const fail = () => {
      insert(db, 'undone');
      throw new Error('No.');
    };
    const outcomes = await Promise.allSettled([add(db, 'a'), db.commit(fail), add(db, 'b')]);
    expect(outcomes.map(({ status }) => status)).to.deep.equal(['fulfilled', 'rejected', 'fulfilled']);
    expect(stored()).to.deep.equal(['a', 'b']);
  });

  it('reports as committed just what is stored when the disk is full, and goes on afterwards', async () => {
    const db = open();
    db.get('PRAGMA max_page_count = 4');
    const texts = ['a', 'x'.repeat(100_000), 'b'];
    const outcomes = await Promise.allSettled(texts.map((text) => add(db, text)));
    expect(outcomes[1]).to.include({ status: 'rejected' });
    expect(stored()).to.deep.equal(texts.filter((_, index) => outcomes[index]?.status === 'fulfilled'));
    await add(db, 'c');
    expect(stored()).to.include('c');
  });

  it('commits what is waiting when it closes, and rejects what comes later', async () => {
    const db = open();
    const last = add(db, 'a');
    db.close();
    await last;
    await rejectionOf(add(db, 'b'));
    expect(stored()).to.deep.equal(['a']);
  });
});
