import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { openRebuildable } from '../../../../contexts/common/sqlite/rebuildable.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const TABLE = `
  CREATE TABLE words (word TEXT);
  WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT 100)
  INSERT INTO words SELECT hex(zeroblob(500)) FROM numbers`;

describe('a database that can be rebuilt', () => {
  let file: string;
  let warnings: string[];
  const open = (migrations = [TABLE]) => openRebuildable(file, { migrations }, (text) => warnings.push(text));
  const spoilPages = () => fs.writeFileSync(file, fs.readFileSync(file).fill(0xff, 16_384, 32_768));

  function countAfterOpening(): number {
    const database = open();
    const { length } = database.all('SELECT * FROM words');
    database.close();
    return length;
  }

  beforeEach(async () => {
    [file, warnings] = [path.join(scratchFolder(), 'crawl.db'), []];
    const made = path.join(scratchFolder(), 'made.db');
    const database = openRebuildable(made, { migrations: [TABLE] }, () => {});
    await database.commit(() => database.run("INSERT INTO words VALUES ('more')"));
    database.close();
    fs.copyFileSync(made, file);
  });

  it('is kept while it is sound, and when it is of a newer version', () => {
    expect(() => open([])).to.throw('Upgrade aglets');
    expect([countAfterOpening(), warnings]).to.deep.equal([101, []]);
  });

  for (const [damage, spoil] of Object.entries({
    'no header': () => fs.writeFileSync(file, fs.readFileSync(file).fill('x', 0, 100)),
    'only its start': () => fs.truncateSync(file, 20_000),
    'bad pages': spoilPages,
  }))
    it(`is made anew when it has ${damage}`, () => {
      spoil();
      expect(countAfterOpening()).to.equal(100);
      expect(warnings.join()).to.match(/^crawl\.db is damaged, and is made anew/);
    });

  it('asks for a restart, and for no backup, when damage is met later', () => {
    const database = open();
    const sound = fs.readFileSync(file);
    spoilPages();
    database.run('PRAGMA shrink_memory');
    expect(() => database.all('SELECT * FROM words')).to.throw('crawl.db is damaged. Restart its server');
    database.close();
    // As with a file that is too large to be checked at the start.
    fs.writeFileSync(file, sound);
    expect([countAfterOpening(), warnings.length]).to.deep.equal([100, 1]);
    expect([countAfterOpening(), warnings.length]).to.deep.equal([100, 1]);
  });
});
