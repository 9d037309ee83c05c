// How quick the console's list of sites is when an indexer watches many, each a crawl of a server on loopback.
// Run: npm run build && [SITES=1000] npx mocha test/bench/console-sites.ts
import http from 'node:http';
import { expect } from 'chai';
import type { IndexerCommands } from '../../contexts/indexer/commands/indexer-commands.ts';
import { DataFolder } from '../../contexts/server/data-folder.ts';
import type { Role } from '../../contexts/server/role.ts';
import { siteCalls } from '../../contexts/tools/console/calls/indexer/sites.ts';
import { control } from '../../contexts/tools/control/control-client.ts';
import { indexerRole } from '../../contexts/tools/indexer/indexer-role.ts';
import { useBrowser } from '../support/browser.ts';
import { useWebServers } from '../support/indexing.ts';
import { useServers } from '../support/servers.ts';

const SITES = Number(process.env.SITES ?? 1000);
const ROUNDS = 9;
const GOAL_MS = 1000;

/** The medians of the time that passes, and of the CPU time of this process, in which the indexer runs. */
async function timed(work: (round: number) => Promise<unknown>) {
  const rounds: { ms: number; cpuMs: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const [began, cpu] = [performance.now(), process.cpuUsage()];
    await work(round);
    const { user, system } = process.cpuUsage(cpu);
    rounds.push({ ms: performance.now() - began, cpuMs: (user + system) / 1000 });
  }
  const median = (key: 'ms' | 'cpuMs') =>
    Math.round(rounds.map((each) => each[key]).sort((a, b) => a - b)[ROUNDS >> 1]);
  return { ms: median('ms'), cpuMs: median('cpuMs') };
}

describe(`the console with ${SITES} sites`, () => {
  const { openConsole } = useBrowser();
  const start = useServers();
  const listen = useWebServers();

  it('pages and filters them within a second', async () => {
    const origin = await listen(http.createServer((_request, response) => response.writeHead(404).end()));
    const role = indexerRole();
    let commands!: IndexerCommands;
    const tapped: Role = {
      ...role,
      async start(...parts) {
        const started = await role.start(...parts);
        commands = started.commands as unknown as IndexerCommands;
        return started;
      },
    };
    const { data } = (await start({ onEvent() {} }, () => tapped)).options;
    const sites = Array.from({ length: SITES }, (_, number) => `${origin}/site-${number}/`);
    const reports = await control(new DataFolder(data), 'watch', { sites, pull: true, schedule: 'manual' });
    expect(reports.flatMap(({ error }) => error ?? [])).to.deep.equal([]);

    const calls = siteCalls(commands);
    const answer = await timed(() => calls.sites({ limit: 25 }));
    const page = await openConsole(data, '/sites');
    const turn = await timed(async (round) => {
      await page.getByLabel('Next page').click();
      await page.getByText(`${(round + 1) * 25 + 1}–`).waitFor();
    });
    const filter = await timed(async (round) => {
      await page.getByLabel('Filter sites').fill(`site-${round}/`);
      await page.getByText(`${origin}/site-${round}/`).waitFor();
    });
    console.table({
      "the server's answer": answer,
      'turning a page': turn,
      'filtering, with the pause for typing': filter,
    });
    expect(Math.max(turn.ms, filter.ms)).to.be.below(GOAL_MS);
  }).timeout(600_000);
});
