import { z } from 'zod';
import type { Query, Report } from '../../domains/protocol.ts';
import { answer, count, duration, errorRecord } from '../schemas.ts';

// The shapes of what a realm says. Its aglets can tamper with its kernel, so none is taken on trust.

const outcome = z.union([z.object({ error: errorRecord }), z.object({ value: z.unknown().optional() })]);
const hostCall = { instance: count, task: count, name: z.string(), args: z.unknown() };
export const query: z.ZodType<Query> = z.object(hostCall);
const label = z.string().transform((text) => text.slice(0, 200));
const machineNote = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('position'),
    state: label,
    accepts: z.array(label).transform((all) => all.slice(0, 100)),
  }),
  z.object({
    type: z.literal('transition'),
    from: label.optional(),
    to: label,
    cause: z.enum(['event', 'next', 'timeout', 'failure']).optional(),
    event: label.optional(),
  }),
  z.object({ type: z.literal('caught'), state: label, error: errorRecord }),
]);
export const report: z.ZodType<Report> = z.discriminatedUnion('op', [
  z.object({ op: z.literal('done'), instance: count, task: count, outcome }),
  z.object({ op: z.literal('answer'), instance: count, task: count, answer }),
  z.object({ op: z.literal('call'), call: count, ...hostCall }),
  z.object({ op: z.literal('setTimer'), instance: count, timer: count, delay: duration }),
  z.object({ op: z.literal('clearTimer'), instance: count, timer: count }),
  z.object({ op: z.literal('log'), instance: count, text: z.string(), level: z.enum(['debug', 'warn']).optional() }),
  z.object({ op: z.literal('machine'), instance: count, note: machineNote }),
  z.object({
    op: z.literal('uncaught'),
    instance: count,
    source: z.enum(['timer', 'callback', 'promise', 'future', 'journey']),
    error: errorRecord,
    rejection: z.object({ id: count, task: count }).optional(),
  }),
  z.object({ op: z.literal('handled'), instance: count, rejection: count }),
]);
