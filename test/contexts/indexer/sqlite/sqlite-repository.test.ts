import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { MIGRATIONS } from '../../../../contexts/indexer/sqlite/repository-schema.ts';
import { SqliteRepository } from '../../../../contexts/indexer/sqlite/sqlite-repository.ts';
import { useScratch } from '../repository/fixtures.ts';
import { repositoryContract } from '../repository/repository-contract.ts';

describe('SqliteRepository', () => {
  const { file, closing } = useScratch();

  async function storedUndos() {
    const database = new Database(file('index.db'), { migrations: MIGRATIONS });
    const row = database.get('SELECT count(*) AS count, total(length(edits)) AS bytes FROM undos');
    database.close();
    return row as { count: number; bytes: number };
  }

  repositoryContract(async () => closing(new SqliteRepository(file('index.db'))), storedUndos);
});
