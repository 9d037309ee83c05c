import { z } from 'zod';
import { eachOnce, publicKey, siteUrl } from '../../common/values.ts';

export const domainName = z.enum(['sandbox', 'trusted']);

const declaration = z.strictObject({
  key: publicKey.describe('what `aglets id` prints on the other server'),
  domain: domainName
    .default('sandbox')
    .describe("either sandbox, or trusted: its aglets can do all that the server's user can"),
  sites: z
    .union([z.literal('all'), z.array(siteUrl)])
    .default('all')
    .describe('a list of the sites that its aglets may read (default: all)'),
});

export const trustSection = z.array(declaration).superRefine(eachOnce('key')).default([]).describe('the keys to admit');
