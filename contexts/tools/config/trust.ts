import { z } from 'zod';
import { eachOnce, publicKey, siteUrl } from '../../common/values.ts';

export const domainName = z.enum(['sandbox', 'trusted']);

const declaration = z.strictObject({
  key: publicKey,
  domain: domainName.default('sandbox'),
  sites: z.union([z.literal('all'), z.array(siteUrl)]).default('all'),
});

export const trustSection = z.array(declaration).superRefine(eachOnce('key')).default([]);
