import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'chai';
import { Database } from '../../contexts/common/sqlite/database.ts';
import { rejectionOf, scratchFolder } from '../support/scratch.ts';

describe('a COMMIT that fails', () => {
  let db: Database;
  let opened: number;
  let nextCommit: 'COMMIT' | 'ROLLBACK' | undefined;
  let canOpen: boolean;

  /** A real connection, whose next COMMIT does as it is told and then reports a fault. */
  function connect(file: string) {
    if (!canOpen) throw new Error('unable to open database file');
    opened++;
    const connection = new DatabaseSync(file);
    const exec = connection.exec.bind(connection);
    return Object.defineProperty(connection, 'exec', {
      value(sql: string) {
        if (sql !== 'COMMIT' || !nextCommit) return exec(sql);
        exec(nextCommit);
        nextCommit = undefined;
        throw Object.assign(new Error('disk I/O error'), { errcode: 1034 });
      },
    });
  }
  const add = (text: string) => db.commit(() => db.run('INSERT INTO notes VALUES (?)', text) && text);
  const stored = () => db.all<{ text: string }>('SELECT text FROM notes').map(({ text }) => text);

  beforeEach(async () => {
    [opened, nextCommit, canOpen] = [0, undefined, true];
    db = new Database(path.join(scratchFolder(), 'test.db'), { migrations: ['CREATE TABLE notes (text)'], connect });
    await add('a');
  });
  afterEach(() => db.close());

  it('is a success if the reopened file has it', async () => {
    nextCommit = 'COMMIT';
    expect(await Promise.all([add('b'), add('c')])).to.deep.equal(['b', 'c']);
    expect(opened).to.equal(2);
    expect(stored()).to.deep.equal(['a', 'b', 'c']);
  });

  for (const [outcome, text] of [
    ['COMMIT', 'b'],
    ['ROLLBACK', 'a'],
  ] as const) {
    it(`leaves in the cache only what the file has: ${outcome}`, async () => {
      const cached = () => db.getCached<{ text: string }>('SELECT text FROM notes')?.text;
      nextCommit = outcome;
      await Promise.allSettled([db.commit(() => db.runUncaching("UPDATE notes SET text = 'b'") && cached())]);
      expect(cached()).to.equal(text);
    });
  }

  it('is a failure if the reopened file lacks it', async () => {
    nextCommit = 'ROLLBACK';
    expect((await rejectionOf(add('b'))).message).to.match(/^test.db cannot be written: disk I\/O error.*Check/);
    await add('c');
    expect(opened).to.equal(2);
    expect(stored()).to.deep.equal(['a', 'c']);
  });

  it('is not answered, and nothing else is written, until the file can be opened', async () => {
    [nextCommit, canOpen] = ['COMMIT', false];
    let isAnswered = false;
    const doubtful = add('b').finally(() => {
      isAnswered = true;
    });
    await new Promise(setImmediate);
    await rejectionOf(add('c'));
    expect(isAnswered).to.equal(false);
    canOpen = true;
    expect(await doubtful).to.equal('b');
    expect(stored()).to.deep.equal(['a', 'b']);
  });

  it('says that the disk is full, and what to do', async () => {
    db.get('PRAGMA max_page_count = 4');
    const { message } = await rejectionOf(add('x'.repeat(100_000)));
    expect(message).to.match(/^test.db cannot be written: the disk is full.*Free some space/);
  });
});
