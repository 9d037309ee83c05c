import type { Dice } from '../../../contexts/tools/testing/dice.ts';
import { DAY_MS, HOUR_MS } from '../../../lib/time-units.ts';

/** When a page next changes after a time. */
export type Changes = (after: number) => number;

function atRandom(meanGapMs: number, dice: Dice): Changes {
  return (after) => after - meanGapMs * Math.log(1 - dice.fraction());
}

function regularly(gapMs: number, dice: Dice): Changes {
  const phase = dice.fraction() * gapMs;
  return (after) => phase + (Math.floor((after - phase) / gapMs) + 1) * gapMs;
}

/** At random, with a new pace every so often. */
function inPhases(phaseMs: number, drawGap: () => number, dice: Dice): Changes {
  const phaseEndAfter = regularly(phaseMs, dice);
  const paces = new Map<number, Changes>();
  return function next(after): number {
    const end = phaseEndAfter(after);
    if (!paces.has(end)) paces.set(end, atRandom(drawGap(), dice));
    const at = (paces.get(end) as Changes)(after);
    return at < end ? at : next(end + 1);
  };
}

const YEAR_MS = 365 * DAY_MS;

/** Each makes one page of a site. A `duration` is drawn evenly on a log scale. */
export const SITES: Record<string, (dice: Dice) => Changes> = {
  Never: () => () => Number.POSITIVE_INFINITY,
  'All weekly': (dice) => atRandom(7 * DAY_MS, dice),
  'Daily to monthly': (dice) => atRandom(dice.duration(DAY_MS, 30 * DAY_MS), dice),
  'Hourly to yearly': (dice) => atRandom(dice.duration(HOUR_MS, YEAR_MS), dice),
  'A tenth daily, the rest yearly': (dice) => atRandom(dice.chance(0.1) ? DAY_MS : YEAR_MS, dice),
  'A tenth every minute, the rest weekly': (dice) => atRandom(dice.chance(0.1) ? 60_000 : 7 * DAY_MS, dice),
  'Daily to monthly, by the clock': (dice) => regularly(dice.duration(DAY_MS, 30 * DAY_MS), dice),
  'Hourly to yearly, anew each month': (dice) => inPhases(30 * DAY_MS, () => dice.duration(HOUR_MS, YEAR_MS), dice),
};
