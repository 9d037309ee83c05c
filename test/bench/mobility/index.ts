// The experiment of Kato et al.: a site's first index, by a robot that stays at home and by one that goes to the site.
import fs from 'node:fs';
import { type Entrant, Entry } from '../contest/contender.ts';
import { crawler, detectorIn } from '../contest/indexers.ts';
import { describeLink, type LinkTerms, USUAL_LINK } from '../contest/link.ts';
import { PublishedSite } from '../contest/published-site.ts';
import { WEB_SERVER_NAME } from '../contest/web-server.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable, verdict } from '../table.ts';
import { plot, type Timing } from './plot.ts';

const ENTRANTS = [crawler, detectorIn('sandbox'), detectorIn('trusted')];
const OTHER_LINKS: LinkTerms[] = [
  ...[5, 75].map((delayMs) => ({ ...USUAL_LINK, delayMs })),
  ...[5, 100].map((megabits) => ({ ...USUAL_LINK, megabits })),
];
/** On the link of the goals. The others have one each. */
const ROUNDS = 3;
const GOALS = { saving: 0.4, sandboxCost: 0.15 };

export async function run(options: BenchOptions): Promise<void> {
  const site = new PublishedSite(options);
  await site.publish('old');
  const usual = await race(site, USUAL_LINK, options.isQuick ? 1 : ROUNDS);
  const timings = [usual];
  for (const link of options.isQuick ? [] : OTHER_LINKS) timings.push(await race(site, link, 1));

  const names = ENTRANTS.map(({ name }) => name);
  printTable(`Seconds to the first index of ${figure(site.pages.size)} pages, crawled from ${WEB_SERVER_NAME}`, [
    ['Link', ...names, 'Sandbox saves', 'Sandbox over trusted'],
    ...timings.map((timing) => [
      describeLink(timing.link),
      ...timing.seconds.map((seconds) => figure(seconds, 2)),
      ...[savingOf(timing), sandboxCostOf(timing)].map(percent),
    ]),
  ]);
  const [saving, sandboxCost] = [savingOf(usual), sandboxCostOf(usual)];
  printTable(`Goals, at ${describeLink(USUAL_LINK)}`, [
    ['The detector in the sandbox takes', 'Measured', 'Verdict'],
    [`at least ${percent(GOALS.saving)} less time than the crawler`, percent(saving), verdict(saving >= GOALS.saving)],
    [
      `at most ${percent(GOALS.sandboxCost)} more than trusted`,
      percent(sandboxCost),
      verdict(sandboxCost <= GOALS.sandboxCost),
    ],
  ]);
  if (options.plot) fs.writeFileSync(options.plot, plot(names, timings));
}

/** Medians. The entrants take turns, so that a busy spell on the machine does not fall on one. */
async function race(site: PublishedSite, link: LinkTerms, rounds: number): Promise<Timing> {
  const times = ENTRANTS.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [place, entrant] of ENTRANTS.entries()) times[place].push(await firstIndex(entrant, site, link));
  }
  return { link, seconds: times.map((all) => all.sort((one, other) => one - other)[Math.floor(rounds / 2)]) };
}

async function firstIndex(entrant: Entrant, site: PublishedSite, link: LinkTerms): Promise<number> {
  const entry = new Entry(entrant, site, link);
  return (await entry.measure().finally(() => entry.close())).seconds;
}

const savingOf = ({ seconds: [crawled, sandboxed] }: Timing): number => 1 - sandboxed / crawled;
const sandboxCostOf = ({ seconds: [, sandboxed, trusted] }: Timing): number => sandboxed / trusted - 1;
const percent = (share: number): string => `${Math.round(share * 100)}%`;
