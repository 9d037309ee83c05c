// How fresh a crawl keeps its pages, against visiting every page in turn with as many requests.
import { Dice } from '../../../contexts/tools/testing/dice.ts';
import { DAY_MS, HOUR_MS } from '../../../lib/time-units.ts';
import type { BenchOptions } from '../options.ts';
import { figure, printTable } from '../table.ts';
import { type Changes, SITES } from './changes.ts';
import { Copy, type Period, visitAsPlanned, visitUniformly } from './simulation.ts';

const PERIOD: Period = { from: 30 * DAY_MS, until: 210 * DAY_MS };
const DAYS = (PERIOD.until - PERIOD.from) / DAY_MS;
/** In requests for each page and day. */
const BUDGETS = { 'No budget': Number.POSITIVE_INFINITY, 'One request in 2 days': 0.5, 'One request in 7 days': 1 / 7 };
/** Every tenth page has it. */
const WEIGHT_OF_INTEREST = 9;

export interface Outcome {
  /** For each page and day. */
  requests: number;
  /** The share of the time in which a copy is the page as it is. */
  freshness: number;
  /** For how long a copy has been stale, in the mean. A fresh one counts as 0. */
  ageHours: number;
}

function outcomeOf(copies: Copy[]): Outcome {
  const daily = (of: (copy: Copy) => number): number =>
    copies.reduce((sum, copy) => sum + of(copy), 0) / copies.length / DAYS;
  return {
    requests: daily(({ visits }) => visits),
    freshness: 1 - daily(({ staleMs }) => staleMs) / DAY_MS,
    ageHours: daily(({ age }) => age) / DAY_MS / HOUR_MS,
  };
}

/** Each page has dice of its own, so that every run meets the same pages. */
function copiesOf(site: (dice: Dice) => Changes, pages: number): Copy[] {
  return Array.from({ length: pages }, (_, page) => new Copy(site(new Dice(page + 1)), PERIOD));
}

function planned(site: (dice: Dice) => Changes, weights: number[], budget: number): Copy[] {
  const copies = copiesOf(site, weights.length);
  visitAsPlanned(copies, weights, DAY_MS / budget / copies.length, PERIOD);
  return copies;
}

/** Uniform visits get all of a budget, even if the plans leave some. Without one, they get what the plans took. */
export function compare(site: (dice: Dice) => Changes, pages: number, budget: number): [Outcome, Outcome] {
  const adaptive = outcomeOf(planned(site, Array(pages).fill(1), budget));
  const copies = copiesOf(site, pages);
  visitUniformly(copies, DAY_MS / (Number.isFinite(budget) ? budget : adaptive.requests) / pages, PERIOD);
  return [outcomeOf(copies), adaptive];
}

export async function run({ isQuick }: BenchOptions): Promise<void> {
  const pages = isQuick ? 20 : 200;
  const percent = ({ freshness }: Outcome): string => figure(100 * freshness, 1);
  console.log(`${pages} pages for ${DAYS} days of virtual time, after ${PERIOD.from / DAY_MS} that are not measured.`);
  for (const [title, budget] of Object.entries(BUDGETS)) {
    const rows = Object.entries(SITES).map(([name, site]) => {
      const both = compare(site, pages, budget);
      const cell = (of: (outcome: Outcome) => string): string => both.map(of).join(' / ');
      return [
        name,
        cell(({ requests }) => figure(requests, 2)),
        cell(percent),
        cell(({ ageHours }) => figure(ageHours, 1)),
      ];
    });
    printTable(`${title}: uniform / adaptive`, [
      ['Pages change', 'Requests a page and day', 'Fresh, %', 'Age, hours'],
      ...rows,
    ]);
  }

  const rows = [1, WEIGHT_OF_INTEREST].map((weight) => {
    const weights = Array.from({ length: pages }, (_, page) => (page % 10 === 0 ? weight : 1));
    const copies = planned(SITES['Daily to monthly'], weights, BUDGETS['One request in 7 days']);
    const groups = [true, false].map((isLiked) => copies.filter((_, page) => (page % 10 === 0) === isLiked));
    return [`${weight}`, ...groups.map(outcomeOf).map(percent)];
  });
  printTable('Interest in a tenth of the pages, which change daily to monthly, with one request in 7 days', [
    ['Their weight', 'Fresh, %', 'The others, %'],
    ...rows,
  ]);
}
