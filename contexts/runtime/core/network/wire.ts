import { z } from 'zod';
import { summarize } from '../../../../atp/error.ts';
import { AtpStatus, statusPhrase } from '../../../../atp/frames/status.ts';
import { MAX_STRANGER_BODY_BYTES } from '../../../../atp/limits.ts';
import type { AtpResponse, Link } from '../../../../atp/transport.ts';
import { AgletException, InvalidAgletException } from '../../../../lib/exceptions.ts';
import { listOf, parseBoundedJson } from '../../../common/bounded-json.ts';
import { MAX_ORIGIN_SPANS, MAX_ORIGINS } from '../../store/tables/state-table.ts';
import { Moved, revivedError } from '../failures.ts';
import {
  address,
  agletId,
  agletRef,
  agletRequest,
  agletState,
  compiled,
  count,
  errorRecord,
  name,
  requestResult,
} from '../schemas.ts';

// The core's own ATP methods. A service declares a table like this one, and registers it with `AtpRouter`.
// docs/reference/wire.md describes each.

const passport = z.string();
/** `shown` stands for a passport that an earlier request of the same method has carried on the link. */
export const namedPassport = z.object({ passport }).or(z.object({ shown: z.string() }));
export type NamedPassport = z.infer<typeof namedPassport>;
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
const sender = z.object({ owner: z.string().max(64), aglet: agletRef.optional() }).optional();
const hash = z.string().max(64);
/** The payload's state is a delta: from the origin that is named `base`, to the state with that `hash`. */
const delta = z.object({ base: hash, hash }).optional();
const spans = listOf(z.tuple([count, count, count]), MAX_ORIGIN_SPANS);
const origins = listOf(z.object({ store: z.string().max(200), hash, spans }), MAX_ORIGINS).optional();
const nothing = z.object({});

export const MAX_CIRCLE_NAMES = 100;

export const CORE_METHODS = {
  ADMIT: { request: z.object({ evicted, port, passport }), response: nothing },
  FETCH: { request: z.object({ bundle: z.string() }), response: z.object({ text: z.string() }) },
  /** Its payload is the snapshot. */
  DISPATCH: {
    request: z.object({ ...attempt, evicted, port, hop: count, from: address, delta, origins }).and(namedPassport),
    response: verdict,
  },
  RESOLVE: { request: z.object(attempt), response: verdict },
  RETRACT: {
    request: z.object({ ...caller, wait, id: agletId, hop: count, to: address, detain: z.boolean().optional() }),
    response: z.object({ ref: agletRef }),
  },
  MESSAGE: {
    request: z.object({ ...caller, wait, id: agletId, hop: count, request: agletRequest, sender }),
    response: requestResult,
    knocks: true,
  },
  UPGRADE: {
    request: z.object({ id: agletId, bundle: name, detain: z.boolean().optional() }),
    response: z.object({ className: name, bundle: name, state: agletState, isChanged: z.boolean() }).and(agletRef),
  },
  /** Asked of the sender of an UPGRADE, on its own link. */
  REISSUE: { request: z.object({ passport, className: name, bundle: name }), response: z.object({ passport }) },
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
  LIST: { request: z.object(caller), response: z.object({ aglets: z.array(agletRef) }) },
};

const movedAnswer = z.object({ ref: agletRef });
const failureAnswer = z.object({ error: errorRecord });

export interface MethodSpec {
  request: z.ZodType<object>;
  response: z.ZodType<object>;
  /** A large request needs a KNOCK first. Other large ones follow one that was admitted on their link, or the peer's own. */
  knocks?: boolean;
}

export type MethodTable = Record<string, MethodSpec>;
export type Method = keyof typeof CORE_METHODS;
export type RequestOf<Name extends keyof Table, Table extends MethodTable = typeof CORE_METHODS> = z.infer<
  Table[Name]['request']
>;
export type ResponseOf<Name extends keyof Table, Table extends MethodTable = typeof CORE_METHODS> = z.infer<
  Table[Name]['response']
>;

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
export type Ask<Table extends MethodTable> = <Name extends keyof Table & string>(
  link: Link,
  method: Name,
  fields: RequestOf<Name, Table>,
  options?: AskOptions,
) => Promise<ResponseOf<Name, Table>>;

/** The function that sends the methods of that table, and checks their answers. */
export function askerFor<Table extends MethodTable>(table: Table): Ask<Table> {
  return async (link, method, fields, { context = '', payload, timeoutMs } = {}) => {
    const spec = table[method] as MethodSpec;
    const body = writeBody(fields, payload);
    const send = (): Promise<AtpResponse> => link.request({ method, context, body }, { timeoutMs });
    const mustKnock = spec.knocks && body.length > MAX_STRANGER_BODY_BYTES;
    const response = await sendInTurn(link, send, mustKnock ? knockFor(link, fields) : undefined);
    if (response.status === AtpStatus.OKAY) return read(response, spec.response) as never;
    if (response.status === AtpStatus.MOVED) throw new Moved(read(response, movedAnswer).ref);
    const { error } = read(response, failureAnswer);
    throw response.status === AtpStatus.NOT_FOUND ? new Unknown(error.message) : revivedError(error);
  };
}

export const ask = askerFor(CORE_METHODS);

const welcoming = new WeakSet<Link>();
const underWay = new WeakMap<Link, Promise<unknown>>();

/**
 * A server hangs up on a large body from a peer that it has not admitted on that link, so `knock` asks for admission
 * first. Other requests wait for its answer too, or they would overtake the large one.
 */
async function sendInTurn<Result>(
  link: Link,
  send: () => Promise<Result>,
  knock?: () => Promise<unknown>,
): Promise<Result> {
  while (underWay.has(link)) await underWay.get(link);
  if (knock && !welcoming.has(link)) {
    const answer = knock().finally(() => underWay.delete(link));
    underWay.set(
      link,
      answer.catch(() => {}),
    );
    await answer;
    welcoming.add(link);
  }
  return send();
}

/** A passport that has been `shown` on the link was admitted then. */
function knockFor(link: Link, fields: object): (() => Promise<unknown>) | undefined {
  if ('shown' in fields) return undefined;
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
