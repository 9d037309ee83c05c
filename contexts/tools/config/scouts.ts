import { z } from 'zod';
import { DAY_MS, SECOND_MS } from '../../../lib/time-units.ts';
import { parsePause } from '../../common/units.ts';
import { duration, parsed, section } from '../../common/values.ts';
import { SCOUT_DEFAULTS } from '../../indexer/steering/scouting/settings.ts';

const SHARE = 'Give a share from 0 to below 1, such as 0.1 for one request in ten.';

export const scoutsSection = section({
  enabled: z.boolean().default(SCOUT_DEFAULTS.enabled),
  count: z.int().min(1).max(256).default(SCOUT_DEFAULTS.count),
  interval: parsed(parsePause)
    .refine((ms) => ms <= 30 * SECOND_MS, 'Give 30s at most.')
    .default(SCOUT_DEFAULTS.interval),
  delay: duration.default(SCOUT_DEFAULTS.delay),
  variation: duration.default(SCOUT_DEFAULTS.variation),
  losses: z.number(SHARE).min(0, SHARE).lt(1, SHARE).default(SCOUT_DEFAULTS.losses),
  retry: duration.default(SCOUT_DEFAULTS.retry),
  longestRetry: duration.refine((ms) => ms <= 7 * DAY_MS, 'Give 7d at most.').default(SCOUT_DEFAULTS.longestRetry),
  groups: z.int().min(1).max(64).default(SCOUT_DEFAULTS.groups),
});
