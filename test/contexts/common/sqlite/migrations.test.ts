import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'chai';
import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { scratchFolder } from '../../../support/scratch.ts';

describe('migrations', () => {
  const FIRST = `
    CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT);
    CREATE TABLE notes (book INTEGER REFERENCES books ON DELETE CASCADE, text TEXT);
    INSERT INTO books VALUES (1, 'Tides');
    INSERT INTO notes VALUES (1, 'kept'), (1, printf('%.50000c', 'x'));`;
  const ADD_SIZE = 'ALTER TABLE books ADD COLUMN size INTEGER DEFAULT 7';
  let file: string;

  const openInPlace = (...later: string[]) => new Database(file, { migrations: [FIRST, ...later] });
  /** As a new process would find it. In this one, a closed connection keeps its lock until it is collected. */
  function open(...later: string[]) {
    const folder = scratchFolder();
    fs.cpSync(path.dirname(file), folder, { recursive: true });
    file = path.join(folder, 'test.db');
    return openInPlace(...later);
  }
  function overwrite(content: string | Buffer) {
    file = path.join(scratchFolder({ 'test.db': content }), 'test.db');
  }
  function query(name: string, sql: string) {
    const connection = new DatabaseSync(name);
    const row = { ...connection.prepare(sql).get() };
    connection.close();
    return row;
  }
  const stateOf = (name: string) =>
    query(name, 'SELECT user_version AS format, (SELECT count(*) FROM notes) AS notes FROM pragma_user_version');

  beforeEach(() => {
    file = path.join(scratchFolder(), 'test.db');
    open().close();
  });

  it('upgrade a file, keep a private copy of it as it was, and let others in again', () => {
    const upgraded = open(ADD_SIZE);
    expect(query(file, 'SELECT title, size FROM books')).to.eql({ title: 'Tides', size: 7 });
    expect(upgraded.get('PRAGMA foreign_keys')).to.include({ foreign_keys: 1 });
    upgraded.close();
    expect(stateOf(`${file}.format-1`)).to.eql({ format: 1, notes: 2 });
    expect(fs.statSync(`${file}.format-1`).mode & 0o777).to.equal(0o600);
  });

  it('never go back', () => {
    open(ADD_SIZE).close();
    expect(open).to.throw('it has format 2, and this version reads up to 1. Upgrade aglets.');
  });

  it('stop after the last step that worked, and go on from there', () => {
    expect(() => open(ADD_SIZE, 'DELETE FROM notes; NONSENSE')).to.throw(/to format 3 failed.*still has format 2/);
    expect(stateOf(file)).to.eql({ format: 2, notes: 2 });
    open(ADD_SIZE, 'CREATE TABLE more (id INTEGER)').close();
    expect(stateOf(file)).to.eql({ format: 3, notes: 2 });
  });

  it('can rebuild a table without losing the rows that refer to it, but cannot orphan them', () => {
    expect(() => open('DELETE FROM books')).to.throw('a row would lose its parent');
    open(`CREATE TABLE next (id INTEGER PRIMARY KEY); INSERT INTO next SELECT id FROM books;
          DROP TABLE books; ALTER TABLE next RENAME TO books`).close();
    expect(stateOf(file)).to.eql({ format: 2, notes: 2 });
  });

  it('leave alone a file that an older version has open', () => {
    const older = open();
    expect(() => openInPlace(ADD_SIZE)).to.throw('Stop the server of the older version first');
    expect(older.all('SELECT * FROM notes')).to.have.length(2);
    older.close();
  });

  it('do not start without a safety copy', () => {
    fs.mkdirSync(`${file}.format-1/taken`, { recursive: true });
    expect(() => open(ADD_SIZE)).to.throw('no safety copy can be made');
    expect(stateOf(file)).to.include({ format: 1 });
  });

  it("refuse another program's database", () => {
    query(file, 'PRAGMA user_version = 0');
    expect(open).to.throw('the database of another program');
  });

  it('name a damaged file and the way out, at its opening, its upgrade or its use', () => {
    const whole = fs.readFileSync(file);
    const DAMAGED = /test\.db.* damaged.*aglets restore/;
    for (const content of ['This is not a database.'.repeat(50), whole.subarray(0, 5000)]) {
      overwrite(content);
      expect(open).to.throw(DAMAGED);
    }
    overwrite(Buffer.from(whole).fill(0xff, 8192, 12288));
    expect(() => open(ADD_SIZE)).to.throw(DAMAGED);
    const db = open();
    expect(() => db.all('SELECT * FROM notes')).to.throw(DAMAGED);
    db.close();
  });
});
