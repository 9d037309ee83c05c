// Loaded into a server before its own code. It answers each line on stdin with what the process uses.
import { Session } from 'node:inspector/promises';
import { createInterface } from 'node:readline';

const session = new Session();
session.connect();
createInterface({ input: process.stdin }).on('line', async (line) => {
  // Unlike gc(), this also gives the freed pages back.
  if (line === 'collect') await session.post('HeapProfiler.collectGarbage');
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  console.log(`probe ${JSON.stringify({ cpuMs: (user + system) / 1000, rss, heapUsed })}`);
});
process.stdin.unref();
