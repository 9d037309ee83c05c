import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'chai';
import { MIGRATIONS } from '../../../../../contexts/sites/crawler/store/schema.ts';

describe('the upgrade of a crawl', () => {
  it('makes the pages due that were refused or failing, and so had stayed in search', () => {
    const database = new DatabaseSync(':memory:');
    database.exec(`${MIGRATIONS[0]} INSERT INTO sites (id, url, token) VALUES (1, 'https://a.test/', '')`);
    const refused = { answer: { status: 'withheld' } };
    const urls = [
      ['well', 1, { answer: { status: 'found' } }],
      ['refused', 1, refused],
      ['failing', 1, { answer: { status: 'found' }, failure: 'the web server answered 451' }],
      ['never a page', 0, refused],
    ] as const;
    for (const [id, [url, wasPage, kept]] of urls.entries()) {
      database.exec(`
        INSERT INTO urls (id, site, url, file_key, number, was_page) VALUES (${id}, 1, '${url}', '', ${id}, ${wasPage});
        INSERT INTO copies (id, site, is_allowed, kept) VALUES (${id}, 1, 1, '${JSON.stringify(kept)}')`);
    }
    database.exec(`UPDATE plans SET due_at = 1000; ${MIGRATIONS[1]}`);
    const due = database.prepare('SELECT url FROM plans JOIN urls USING (id) WHERE due_at = 0 ORDER BY id').all();
    database.close();
    expect(due.map(({ url }) => url)).to.eql(['refused', 'failing']);
  });
});
