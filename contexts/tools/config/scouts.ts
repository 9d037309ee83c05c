import { z } from 'zod';
import { DAY_MS, SECOND_MS } from '../../../lib/time-units.ts';
import { parsePause } from '../../common/units.ts';
import { duration, parsed, section } from '../../common/values.ts';
import { SCOUT_DEFAULTS } from '../../indexer/steering/scouting/settings.ts';

const SHARE = 'Give a share from 0 to below 1, such as 0.1 for one request in ten.';

export const scoutsSection = section({
  enabled: z
    .boolean()
    .default(SCOUT_DEFAULTS.enabled)
    .describe('whether scouts and foragers judge, slow and pause crawled sites'),
  count: z.int().min(1).max(256).default(SCOUT_DEFAULTS.count).describe('how many sites are sampled at once'),
  interval: parsed(parsePause)
    .refine((ms) => ms <= 30 * SECOND_MS, 'Give 30s at most.')
    .default(SCOUT_DEFAULTS.interval)
    .describe("the pause between a scout's samples"),
  delay: duration.default(SCOUT_DEFAULTS.delay).describe("the threshold for a site's median response time"),
  variation: duration.default(SCOUT_DEFAULTS.variation).describe('the threshold for the mean deviation from that'),
  losses: z
    .number(SHARE)
    .min(0, SHARE)
    .lt(1, SHARE)
    .default(SCOUT_DEFAULTS.losses)
    .describe('the threshold for the share of requests that time out or fail'),
  retry: duration.default(SCOUT_DEFAULTS.retry).describe('the usual wait after a site has first failed'),
  longestRetry: duration
    .refine((ms) => ms <= 7 * DAY_MS, 'Give 7d at most.')
    .default(SCOUT_DEFAULTS.longestRetry)
    .describe('the longest such wait'),
  groups: z
    .int()
    .min(1)
    .max(64)
    .default(SCOUT_DEFAULTS.groups)
    .describe('how many foraging groups share the connections'),
});
