import { z } from 'zod';
import { askerFor, type RequestOf, type ResponseOf } from '../../core/network/wire.ts';
import { count } from '../../core/schemas.ts';

/** Well below the times for which routers and proxies keep a silent connection, and a link counts as alive. */
export const MAX_LINE_WAIT_MS = 45_000;
export const MAX_LINE_REFUSALS = 100;

export const LINE_METHODS = {
  LINE: {
    request: z.object({
      waitMs: count.max(MAX_LINE_WAIT_MS),
      trusts: z.boolean(),
      refusals: z.array(z.string().max(4000)).max(MAX_LINE_REFUSALS).optional(),
    }),
    response: z.object({ isDue: z.boolean().optional() }),
  },
};

export const askLine = askerFor(LINE_METHODS);
export type LineRequest<Name extends keyof typeof LINE_METHODS> = RequestOf<Name, typeof LINE_METHODS>;
export type LineResponse<Name extends keyof typeof LINE_METHODS> = ResponseOf<Name, typeof LINE_METHODS>;
