import { z } from 'zod';
import { address, count, name } from '../../core/schemas.ts';

/** What one server knows of an aglet: the answer to WHERE. */
export const sighting = z.object({
  state: z.enum(['here', 'leaving', 'in-doubt', 'waiting', 'gone', 'disposed']),
  /** The number of its last visit to that server. */
  hop: count,
  /** Since when it has been in that state, by that server's clock. */
  since: z.int().min(0).max(8e15),
  /** With `here`. */
  activity: z.enum(['active', 'inactive', 'quarantined']).optional(),
  /** Where it is going, or went. */
  to: address.optional(),
  /** With `waiting`: the port that it is in; with `isInOutbox`, the one that it has yet to reach. */
  port: name.optional(),
  isInOutbox: z.boolean().optional(),
});

export type Sighting = z.infer<typeof sighting>;
