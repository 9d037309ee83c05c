// Loaded into a server before its own code. While the file that FULL_WHILE names exists, SQLite finds that no
// database can grow, and answers SQLITE_FULL as it does when a disk is full.
import fs from 'node:fs';
import { Database } from '../../dist/contexts/common/sqlite/database.js';

const { commit } = Database.prototype;
Database.prototype.commit = function (work) {
  this.get(`PRAGMA max_page_count = ${fs.existsSync(process.env.FULL_WHILE) ? 1 : 2 ** 30}`);
  return commit.call(this, work);
};
