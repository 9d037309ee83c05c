import type { ScoutSettings } from '../../../../lib/services/routes.ts';
import { HOUR_MS } from '../../../../lib/time-units.ts';

export const SCOUT_DEFAULTS: ScoutSettings = {
  enabled: true,
  count: 8,
  interval: 1000,
  delay: 2000,
  variation: 1000,
  losses: 0.1,
  retry: 30_000,
  longestRetry: HOUR_MS,
  groups: 4,
};
