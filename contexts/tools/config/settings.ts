import { z } from 'zod';
import { DEFAULT_PORT, isContextName } from '../../../atp/addresses/address.ts';
import { normalizeSiteUrl } from '../../common/site-url.ts';
import { atpUrl, duration, parsed, pathFrom, port, section } from '../../common/values.ts';
import { policySchema } from '../../runtime/services/policy/schema.ts';
import { checkProxyRange } from '../../server/network/proxies.ts';
import type { ServerOptions } from '../../server/server-options.ts';
import { crawlSection } from './crawl.ts';
import { LOG_FORMATS, LOG_LEVELS } from './log-choices.ts';
import { scoutsSection } from './scouts.ts';
import { sitesSection } from './sites.ts';
import { trustSection } from './trust.ts';

const LISTEN_ADVICE = 'Give an address alone, such as 0.0.0.0 or ::. The port is a setting of its own.';

/** Everything that the config file may hold. Relative paths start from `folder`. */
export function settingsSchema(folder: string) {
  return z.strictObject({
    port: port.default(DEFAULT_PORT),
    listen: z
      .string()
      .trim()
      .min(1)
      .refine((address) => !/^([^:]*|\[.*\]):\d+$|\//.test(address), LISTEN_ADVICE)
      .default('127.0.0.1'),
    advertise: atpUrl.optional(),
    tls: section({
      cert: pathFrom(folder).optional(),
      key: pathFrom(folder).optional(),
      only: z.boolean().default(false),
      ca: z.array(pathFrom(folder)).default([]),
    }),
    proxies: z.array(parsed(checkProxyRange)).default([]),
    publicSearch: z.boolean().default(true).describe('whether an indexer offers its search page and GET /api/search'),
    publicSites: z.array(parsed(normalizeSiteUrl)).default([]),
    database: z.string().trim().min(1).optional(),
    search: z.string().trim().min(1).optional(),
    crawl: crawlSection,
    scouts: scoutsSection,
    collectFrom: z.array(atpUrl).default([]),
    repositories: z.array(atpUrl).default([]),
    properties: z.record(z.string(), z.json()).default({}).describe('context properties, as name: value'),
    contexts: z
      .array(z.string().refine(isContextName, 'A context is named by up to 64 letters, digits, "_", "." and "-".'))
      .default([]),
    sites: sitesSection(folder),
    minDelay: duration.optional(),
    trust: trustSection,
    policy: policySchema.optional().describe('what visitors may do; see below'),
    control: section({ port: port.default(0) }),
    metrics: section({
      tokenFile: pathFrom(folder)
        .optional()
        .describe('the file with the token for metrics (default: metrics.token in the data folder)'),
    }),
    log: section({ level: z.enum(LOG_LEVELS).default('info'), format: z.enum(LOG_FORMATS).default('auto') }),
    stopTimeout: duration.prefault('30s').describe('the longest that a stop may take'),
  });
}

export type Settings = z.output<ReturnType<typeof settingsSchema>>;

/** Each setting is the server's option of the same name, but for those that concern only its process. */
export function serverOptionsOf(settings: Settings, file: string | undefined): Omit<ServerOptions, 'data'> {
  const { trust, log: _log, stopTimeout: _stopTimeout, ...options } = settings;
  // A start that forgets --config must not send everybody's aglets home.
  return { ...options, trust: file === undefined ? undefined : trust };
}
