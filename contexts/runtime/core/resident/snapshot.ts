import { z } from 'zod';
import { AgletNotFoundException } from '../../../../lib/exceptions.ts';
import type { Serialized } from '../../../../lib/host-link.ts';
import { MessageManager } from '../../../../lib/message-manager.ts';
import { listOf, parseBoundedJson } from '../../../common/bounded-json.ts';
import { checkCron } from '../../../common/time/cron.ts';
import type { Checkpoint } from '../../store/tables/aglet-table.ts';
import { DEFAULT_LIMITS } from '../limits.ts';
import { checked, name, protection } from '../schemas.ts';

/** Covers the serialized text too. In format 1 the state was a field like the others. */
const FORMAT = 2;
/** Room for the most traits that an aglet can have. */
export const MAX_SNAPSHOT_VALUES = 100_000;
/** Alarms with a cron expression. Each can take the server's thread tens of milliseconds to check. */
export const MAX_SCHEDULES = 16;

/** Of one aglet in the directory. */
export const MAX_SERVICES = 16;
export const MAX_DESCRIPTION_LENGTH = 4096;
export const serviceName = name.max(200);

const { ACTIVATE_AGLET, NOT_QUEUED } = MessageManager;

/** `ACTIVATE_AGLET` alone keeps the normal priority. */
export const priority = z
  .number()
  .int()
  .min(1)
  .max(ACTIVATE_AGLET | NOT_QUEUED)
  .refine((value) => (value & ~ACTIVATE_AGLET) <= NOT_QUEUED, 'expected 1 to 10 or NOT_QUEUED');

/** 200 characters for the expression, and room for its zone. */
const cronText = z.string().max(250, { abort: true });
export const cronExpression = cronText.superRefine((expression, context) => {
  const fault = checkCron(expression);
  if (fault) context.addIssue(fault);
});

const alarmTime = z.union([z.object({ at: z.number() }), z.object({ cron: cronText })]);
export type AlarmTime = z.infer<typeof alarmTime>;

const few = <Item>(item: z.ZodType<Item>): z.ZodOptional<z.ZodType<Item[]>> =>
  listOf(item, DEFAULT_LIMITS.traitCount).optional();

const versioned = z.object({ format: z.number() });

const snapshot = z.object({
  /** The aglet's fields and listeners; or, until `onCreation` has run, what that will be given. */
  state: z.string().optional(),
  init: z.string().optional(),
  priorities: few(z.tuple([name, priority])),
  protections: few(protection),
  alarms: few(z.tuple([name, alarmTime])),
  services: listOf(z.tuple([serviceName, z.string().max(MAX_DESCRIPTION_LENGTH)]), MAX_SERVICES).optional(),
});

const schedules = z.object({ cron: listOf(cronExpression, MAX_SCHEDULES) });

/** All of an aglet that is stored and that travels, but for its code and its passport. */
export type Snapshot = z.infer<typeof snapshot>;

export function newbornSnapshot(init: Serialized): string {
  return writeSnapshot({ init });
}

/** One line of JSON, and after it the state as it is, which then needs neither escaping nor parsing. */
export function writeSnapshot({ state, ...parts }: Snapshot): string {
  const filled = Object.entries(parts).filter(([, part]) => part !== undefined && part.length > 0);
  const head = JSON.stringify({ format: FORMAT, ...Object.fromEntries(filled) });
  return state ? `${head}\n${state}` : head;
}

export function readSnapshot(text: string): Snapshot {
  const what = "The aglet's snapshot";
  const end = text.indexOf('\n');
  const parsed = parseBoundedJson(end < 0 ? text : text.slice(0, end), what, MAX_SNAPSHOT_VALUES);
  const { format } = checked(versioned, parsed, what);
  if (format !== 1 && format !== FORMAT) {
    throw new AgletNotFoundException(`The aglet's state has format ${format}, and this server reads up to ${FORMAT}.`);
  }
  const parts = checked(snapshot, parsed, what);
  if (parts.alarms) checked(schedules, { cron: schedulesAmong(parts.alarms) }, what);
  if (end >= 0) parts.state = text.slice(end + 1);
  return parts;
}

/** A checkpoint whose snapshot has been read. */
export type Saved = Omit<Checkpoint, 'snapshot'> & { snapshot: Snapshot };

export function readCheckpoint({ snapshot, owed, subscriptions }: Checkpoint): Saved {
  return { snapshot: readSnapshot(snapshot), owed, subscriptions };
}

export function schedulesAmong(alarms: Iterable<[string, AlarmTime]>): string[] {
  return [...alarms].flatMap(([, time]) => ('cron' in time ? time.cron : []));
}
