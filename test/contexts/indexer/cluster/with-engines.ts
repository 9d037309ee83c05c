// Runs a command with --database and --search for empty servers, which last as long as it does.
// usage: tsx test/contexts/indexer/cluster/with-engines.ts COMMAND…
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { startOpenSearch } from '../../../support/opensearch.ts';
import { startPostgres } from '../../../support/postgres.ts';

const [command, ...args] = process.argv.slice(2);
const [postgres, openSearch] = await Promise.all([startPostgres(), startOpenSearch()]);
const engines = ['--database', await postgres.newDatabase(), '--search', openSearch.url];
const [status] = await once(spawn(command, [...args, ...engines], { stdio: 'inherit' }), 'exit');
await Promise.all([postgres.close(), openSearch.close()]);
process.exit(status ?? 1);
