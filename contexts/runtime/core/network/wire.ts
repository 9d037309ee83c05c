import { z } from 'zod';
import { summarize } from '../../../../atp/error.ts';
import { AtpStatus, statusPhrase } from '../../../../atp/frames/status.ts';
import { isPublicKey } from '../../../../atp/identity/identity.ts';
import { MAX_STRANGER_BODY_BYTES } from '../../../../atp/limits.ts';
import type { AtpResponse, Link } from '../../../../atp/transport.ts';
import { AgletException, InvalidAgletException } from '../../../../lib/exceptions.ts';
import { listOf, parseBoundedJson } from '../../../common/bounded-json.ts';
import { time, visitReport } from '../../services/logs/visits.ts';
import { PORT_METHODS } from '../../services/ports/methods.ts';
import { sighting } from '../../services/recovery/sighting.ts';
import { revivedError } from '../failures.ts';
import { Moved } from '../moved.ts';
import {
  address,
  agletId,
  agletRef,
  agletRequest,
  compiled,
  count,
  errorRecord,
  name,
  requestResult,
} from '../schemas.ts';
import { sendInTurn } from './knocking.ts';

// The ATP methods that servers use between them. docs/internals/atp.md describes each.

const passport = z.string();
const caller = { passport: passport.optional() };
/** The number by which `STUCK` can ask about this request. */
const wait = count.optional();
const attempt = { destination: z.string(), seq: count, floor: count };
const verdict = z.discriminatedUnion('verdict', [
  z.object({ verdict: z.literal('accepted') }),
  z.object({ verdict: z.literal('refused'), reason: z.string().max(4000) }),
]);
/** The host sends the aglet home of its own accord. */
const evicted = z.boolean().optional();
/** The aglet is to wait in this port, and not to run. */
const port = z.object({ name, size: count }).optional();
const nothing = z.object({});

export const MAX_CLASS_SIZE = 500;
const classId = z.string().max(16);
const member = z.object({
  key: z.string().refine(isPublicKey),
  address,
  name: z.string().max(60),
  joinedAt: time.int(),
});
const roster = z.object({ isOpen: z.boolean(), members: z.array(member).max(MAX_CLASS_SIZE) });

/** Well below the times for which routers and proxies keep a silent connection, and a link counts as alive. */
export const MAX_LINE_WAIT_MS = 45_000;
export const MAX_LINE_REFUSALS = 100;

export const MAX_CIRCLE_NAMES = 100;

export const METHODS = {
  ADMIT: { request: z.object({ evicted, port, passport }), response: nothing },
  FETCH: { request: z.object({ bundle: z.string() }), response: z.object({ text: z.string() }) },
  /** Its payload is the snapshot. */
  DISPATCH: {
    request: z.object({ ...attempt, evicted, port, hop: count, passport, from: address }),
    response: verdict,
  },
  RESOLVE: { request: z.object(attempt), response: verdict },
  RETRACT: {
    request: z.object({ ...caller, wait, id: agletId, hop: count, to: address, detain: z.boolean().optional() }),
    response: z.object({ ref: agletRef }),
  },
  MESSAGE: {
    request: z.object({ ...caller, wait, id: agletId, hop: count, request: agletRequest }),
    response: requestResult,
  },
  STUCK: {
    request: z.object({
      wait: count,
      probe: z.string().regex(/^[\da-f]{32}$/),
      rank: z.string().regex(/^[\da-f]{16}$/),
    }),
    response: z.object({ isStuck: z.boolean(), circle: listOf(agletId, MAX_CIRCLE_NAMES).optional() }),
  },
  /** Comes before a large MESSAGE or ANNOUNCE, or a large POST to that `port`. */
  KNOCK: { request: z.object({ passport: passport.optional(), port: name.optional() }), response: nothing },
  VOUCH: { request: z.object({ passport, address }), response: z.object({ key: z.string().refine(isPublicKey) }) },
  LIST: { request: z.object(caller), response: z.object({ aglets: z.array(agletRef) }) },
  ...PORT_METHODS,
  WHERE: { request: z.object({ id: agletId }), response: sighting },
  LOG: {
    request: z.object({
      id: agletId,
      hop: count,
      after: z.object({ n: count, at: time }).optional(),
      wait: z.boolean().optional(),
    }),
    response: z.object({ visit: visitReport.optional() }),
  },
  LINE: {
    request: z.object({
      waitMs: count.max(MAX_LINE_WAIT_MS),
      trusts: z.boolean(),
      refusals: z.array(z.string().max(4000)).max(MAX_LINE_REFUSALS).optional(),
    }),
    response: z.object({ isDue: z.boolean().optional() }),
  },
  JOIN: {
    request: member.pick({ address: true, name: true }).extend({ id: classId, proof: z.string() }),
    response: roster,
  },
  ROSTER: { request: z.object({ id: classId, known: count.optional() }), response: roster },
};

const movedAnswer = z.object({ ref: agletRef });
const failureAnswer = z.object({ error: errorRecord });

export type Method = keyof typeof METHODS;
export type RequestOf<Name extends Method> = z.infer<(typeof METHODS)[Name]['request']>;
export type ResponseOf<Name extends Method> = z.infer<(typeof METHODS)[Name]['response']>;

/** That server has no trace of the aglet. */
export class Unknown extends InvalidAgletException {}

const NEWLINE = 0x0a;
/** In a body's line of JSON. Anybody can send a request, while a response may list all of a server's aglets. */
export const MAX_VALUES = { request: 20_000, response: 1_000_000 };

/** A body is one line of JSON, and after it any payload as it is. */
export function writeBody(fields: object, payload?: Uint8Array): Uint8Array {
  const line = Buffer.from(JSON.stringify(fields));
  return payload ? Buffer.concat([line, Buffer.of(NEWLINE), payload]) : line;
}

export function readBody(body: Uint8Array, maxValues = MAX_VALUES.request): { fields: unknown; payload: Buffer } {
  const bytes = Buffer.from(body.buffer, body.byteOffset, body.length);
  const end = bytes.includes(NEWLINE) ? bytes.indexOf(NEWLINE) : bytes.length;
  const fields = parseBoundedJson(bytes.toString('utf8', 0, end), 'The body', maxValues);
  return { fields, payload: bytes.subarray(end + 1) };
}

export interface AskOptions {
  context?: string;
  payload?: Uint8Array;
  timeoutMs?: number;
}

/** Rejects with the other server's exception, `Moved`, `Unknown`, or the link's `AtpError`. */
export async function ask<Name extends Method>(
  link: Link,
  method: Name,
  fields: RequestOf<Name>,
  { context = '', payload, timeoutMs }: AskOptions = {},
): Promise<ResponseOf<Name>> {
  const body = writeBody(fields, payload);
  const send = (): Promise<AtpResponse> => link.request({ method, context, body }, { timeoutMs });
  const response = await sendInTurn(
    link,
    send,
    body.length > MAX_STRANGER_BODY_BYTES ? knockFor(link, method, fields) : undefined,
  );
  if (response.status === AtpStatus.OKAY) return read<unknown>(response, METHODS[method].response) as ResponseOf<Name>;
  if (response.status === AtpStatus.MOVED) throw new Moved(read(response, movedAnswer).ref);
  const { error } = read(response, failureAnswer);
  throw response.status === AtpStatus.NOT_FOUND ? new Unknown(error.message) : revivedError(error);
}

/** Any other large request follows one that was admitted on its link, or one of the peer's own. */
function knockFor(link: Link, method: Method, fields: object): (() => Promise<unknown>) | undefined {
  if (!['MESSAGE', 'POST', 'ANNOUNCE'].includes(method) || 'shown' in fields) return undefined;
  const { passport, port } = fields as RequestOf<'KNOCK'>;
  return () => ask(link, 'KNOCK', { passport, port });
}

function read<Value>({ status, body }: AtpResponse, schema: z.ZodType<Value>): Value {
  try {
    return compiled(schema).parse(readBody(body, MAX_VALUES.response).fields);
  } catch {
    const text = summarize(Buffer.from(body.subarray(0, 400)).toString());
    throw new AgletException(`The other server answered ${status} ${statusPhrase(status)}: ${text}`);
  }
}

/** The fields that tell another server on whose behalf we ask. */
export function callerFields({ passport }: { passport?: object }): RequestOf<'LIST'> {
  return { passport: passport && String(passport) };
}
