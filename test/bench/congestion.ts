// Time-outs and pages a second, with and without scouts, while some sites are congested.
// Run: npm run build && npx tsx test/bench/congestion.ts [SEEDS] [HASTE] [CONNECTIONS...]
// The indexer has its default settings. All times, the sites' too, are divided by HASTE, and rates are scaled back.
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SCOUT_DEFAULTS } from '../../contexts/indexer/steering/scouting/settings.ts';
import { DataFolder } from '../../contexts/server/data-folder.ts';
import { CRAWL_DEFAULTS } from '../../contexts/sites/crawler/settings.ts';
import { control } from '../../contexts/tools/control/control-client.ts';
import { Run } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';
import { type Climate, CongestedSite } from './congested-site.ts';

const [SEEDS = 3, HASTE = 5, ...LIMITS] = process.argv.slice(2).map(Number);
const SECONDS = 600;
const SITES: Record<Climate, number> = { healthy: 12, passing: 4, persistent: 4 };
/** Fewer connections than sites, and more than they can use. */
const CONNECTIONS = LIMITS.length > 0 ? LIMITS : [8, CRAWL_DEFAULTS.connections];

function hastened<Settings>(defaults: Settings, ...times: (keyof Settings)[]): object {
  return Object.fromEntries(times.map((name) => [name, `${Number(defaults[name]) / HASTE}ms`]));
}

async function crawl(seed: number, connections: number, enabled: boolean) {
  const climates = Object.entries(SITES).flatMap(([climate, count]) => Array<Climate>(count).fill(climate as Climate));
  const sites = climates.map((climate, index) => new CongestedSite(climate, seed * 1000 + index, HASTE));
  await Promise.all(sites.map((site) => site.listen()));
  const settings = {
    crawl: { connections, ...hastened(CRAWL_DEFAULTS, 'delay', 'timeout') },
    scouts: { enabled, ...hastened(SCOUT_DEFAULTS, 'interval', 'delay', 'variation', 'retry', 'longestRetry') },
  };
  const config = path.join(scratchFolder({ 'aglets.yaml': JSON.stringify(settings) }), 'aglets.yaml');
  const data = scratchFolder();
  const folder = new DataFolder(data);
  const indexer = new Run(['indexer', '--port', '0', '--data', data, '--config', config]);
  const tally = async () => ({
    timeouts: sum(sites.map(({ timeouts }) => timeouts)),
    pages: sum((await control(folder, 'status', {})).map(({ pages }) => pages)),
  });
  try {
    await indexer.listening();
    const watches = await control(folder, 'watch', { sites: sites.map(({ url }) => url), pull: true });
    for (const { error } of watches) if (error) throw new Error(error);
    const before = await tally();
    for (const site of sites) site.beginEpisodes();
    await sleep((SECONDS * 1000) / HASTE);
    const after = await tally();
    return { timeouts: after.timeouts - before.timeouts, pages: after.pages - before.pages };
  } finally {
    await indexer.kill();
    for (const site of sites) site.close();
  }
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

const rows: Record<string, object> = {};
for (const connections of CONNECTIONS) {
  const runs: Awaited<ReturnType<typeof crawl>>[][] = [];
  const addRow = (name: string, pairs: typeof runs) => {
    const [plain, scouted] = [0, 1].map((arm) => ({
      timeouts: sum(pairs.map((pair) => pair[arm].timeouts)),
      rate: sum(pairs.map((pair) => pair[arm].pages)) / pairs.length / SECONDS,
    }));
    rows[`${connections} connections, ${name}`] = {
      'time-outs without': plain.timeouts,
      'time-outs with': scouted.timeouts,
      'pages/s without': Number(plain.rate.toFixed(1)),
      'pages/s with': Number(scouted.rate.toFixed(1)),
    };
    return scouted.timeouts <= plain.timeouts / 2 && scouted.rate >= plain.rate;
  };
  for (let seed = 1; seed <= SEEDS; seed++) {
    // Side by side, each with sites of its own, so that both meet the same load on the machine.
    runs.push(await Promise.all([false, true].map((enabled) => crawl(seed, connections, enabled))));
    addRow(`seed ${seed}`, runs.slice(-1));
    console.error(`${connections} connections, seed ${seed}:`, JSON.stringify(runs.at(-1)));
  }
  if (!addRow('all seeds', runs)) process.exitCode = 1;
}
console.log('Without and with scouts (goal: half the time-outs, and no fewer pages)');
console.table(rows);
// On a busy machine the pages are bound by its CPU, and not by the sites. Lower HASTE then.
console.log(`Load average: ${os.loadavg()[1].toFixed(1)}, on ${os.availableParallelism()} cores`);
