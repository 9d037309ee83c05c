// Loaded into a server before its own code. While the file that FULL_WHILE names exists, SQLite finds that no
// database can grow, and answers SQLITE_FULL as it does when a disk is full.
import fs from 'node:fs';
import { Database } from '../../dist/contexts/common/sqlite/database.js';

const { commit } = Database.prototype;
Database.prototype.commit = function (work, options) {
  const isFull = fs.existsSync(process.env.FULL_WHILE);
  this.get(`PRAGMA max_page_count = ${isFull ? 1 : 2 ** 30}`);
  const growingWork = () => {
    const before = this.count('SELECT total_changes()');
    const result = work();
    // On a real disk even a small change needs room, in the log.
    if (this.count('SELECT total_changes()') > before) this.run('INSERT INTO last_commit VALUES (2, zeroblob(2e7))');
    return result;
  };
  return commit.call(this, isFull ? growingWork : work, options);
};
