import type { z } from 'zod';
import { AtpStatus } from '../../../../atp/frames/status.ts';
import type { AtpHandler, AtpResponse, Link } from '../../../../atp/transport.ts';
import { AgletException, IllegalArgumentException, SecurityException } from '../../../../lib/exceptions.ts';
import { noteOnRefusal } from '../../services/audit/notes.ts';
import type { Classroom } from '../../services/classroom/classroom.ts';
import { NotAdmitted } from '../../services/policy/admission.ts';
import { noteAnswer } from '../../services/policy/egress.ts';
import { checkNotKept } from '../../services/policy/withdrawal.ts';
import { admitSender, portHandlers } from '../../services/ports/handlers.ts';
import type { PortService } from '../../services/ports/port-service.ts';
import type { Keyring } from '../../services/recovery/keyring.ts';
import type { Tracer } from '../../services/recovery/tracer.ts';
import type { ReverseLinks } from '../../services/reverse-links/reverse-links.ts';
import type { CycleFinder } from '../cycles/cycle-finder.ts';
import type { Environment } from '../environment.ts';
import { failureOf } from '../failures.ts';
import type { Arrivals } from '../handover/arrivals.ts';
import type { DispatchClient } from '../handover/dispatch-client.ts';
import type { Retracts } from '../handover/retracts.ts';
import { refsIn } from '../host-calls/context-queries.ts';
import { Moved } from '../moved.ts';
import type { Caller } from '../operations/caller.ts';
import type { Locator } from '../operations/locator.ts';
import type { Requests } from '../requests.ts';
import type { Residents } from '../resident/residents.ts';
import { checked } from '../schemas.ts';
import { METHODS, type Method, type RequestOf, type ResponseOf, readBody, Unknown, writeBody } from './wire.ts';

export interface AtpParts {
  residents: Residents;
  locator: Locator;
  requests: Requests;
  dispatchClient: DispatchClient;
  arrivals: Arrivals;
  retracts: Retracts;
  portService: PortService;
  classroom: Classroom;
  tracer: Tracer;
  keyring: Keyring;
  reverseLinks: ReverseLinks;
  cycles: CycleFinder;
}

interface Envelope {
  link: Link;
  context: string;
  payload: Buffer;
}

type Handlers = { [Name in Method]: (fields: RequestOf<Name>, envelope: Envelope) => Promise<ResponseOf<Name>> };

/** Answers other servers. ATP has proved who is asking; each method decides whether they may. */
export function atpHandler(environment: Environment, parts: AtpParts): AtpHandler {
  const { admission, audit, places, store } = environment;
  const { residents, locator, requests, dispatchClient, arrivals, retracts, cycles } = parts;
  const { teacher, student, logs } = parts.classroom;
  const ownerOf = (id: string): string | undefined => store.aglets.get(id)?.owner;
  function callerOf({ passport }: RequestOf<'LIST'>, link: Link, reclaimer?: string): Caller {
    const principal = admission.admitCaller(link.peer, passport, reclaimer);
    // An owner who is no longer admitted may ask for its aglet, and no more.
    if (reclaimer === undefined) link.welcome?.();
    return principal;
  }

  const handlers: Handlers = {
    async ADMIT(fields, { link, context }) {
      await arrivals.admit(link, context, fields);
      link.welcome?.();
      return {};
    },
    FETCH: async ({ bundle }, { link }) => ({ text: dispatchClient.codeFor(link, bundle) }),
    DISPATCH: (fields, { link, context, payload }) => arrivals.receive(link, context, fields, payload.toString()),
    RESOLVE: (fields, { link }) => arrivals.resolve(link, fields),
    async RETRACT(fields, { link }) {
      const caller = callerOf(fields, link, ownerOf(fields.id));
      return {
        ref: await cycles.serve(link, fields.wait, (wait) => retracts.answer(fields, { wait, ...caller }, link)),
      };
    },
    async MESSAGE(fields, { link }) {
      const caller = callerOf(fields, link, fields.request.op === 'dispose' ? ownerOf(fields.id) : undefined);
      return cycles.serve(link, fields.wait, (wait) =>
        locator.atHome(fields.id, (resident) =>
          requests.answer(resident, fields.request, { wait, ...caller }, link.peer.owner),
        ),
      );
    },
    STUCK: (fields, { link }) => cycles.answer(link, fields),
    async KNOCK({ passport, port }, { link }) {
      if (passport !== undefined && port !== undefined) admitSender(environment, link, passport, port);
      else callerOf({ passport }, link);
      return {};
    },
    VOUCH: async (fields, { link }) => ({
      key: await environment.reach.vouch(callerOf(fields, link), link.peer.owner, fields.address),
    }),
    async LIST(fields, { link, context }) {
      callerOf(fields, link);
      if (!places.has(context)) throw new Unknown(places.noSuchContext(context));
      return { aglets: refsIn(residents, context) };
    },
    ...portHandlers(environment, parts.portService),
    async LOG(fields, { link }) {
      const { owner } = link.peer;
      const visit = await logs.read({ owner }, fields);
      if (!visit) return {};
      checkNotKept(store, owner, fields.id);
      environment.quotas.checkMaySend(owner);
      const bytes = Buffer.byteLength(JSON.stringify(visit));
      noteAnswer(environment, { owner, aglet: fields.id, place: owner, detail: 'its log', bytes });
      return { visit };
    },
    WHERE: async ({ id }, { link }) => parts.tracer.answer(link.peer, id),
    LINE: (fields, { link }) => parts.reverseLinks.answer(link, fields),
    JOIN: (fields, { link }) => teacher.enrol(link.peer, fields),
    ROSTER: (fields, { link }) => teacher.roster(link.peer, fields),
  };

  return async ({ method, context, body }, link) => {
    if (!Object.hasOwn(METHODS, method)) {
      return failure(AtpStatus.NOT_IMPLEMENTED, new AgletException(`This server has no method ${method}.`));
    }
    // One RESOLVE must not set off another: two servers in doubt about each other would never pause.
    if (method !== 'RESOLVE') dispatchClient.notice(link);
    try {
      parts.keyring.checkPeer(link.peer);
      const { fields, payload } = readBody(body);
      const schema: z.ZodType = METHODS[method as Method].request;
      const request = checked(schema, fields, method) as never;
      const handle = (): Promise<object> => handlers[method as Method](request, { link, context, payload });
      const answer = await handle().catch(async (error: unknown) => {
        if (error instanceof NotAdmitted && (await student.catchUp())) return handle();
        throw error;
      });
      return { status: AtpStatus.OKAY, body: writeBody(answer) };
    } catch (error) {
      if (error instanceof Moved) return { status: AtpStatus.MOVED, body: writeBody({ ref: error.ref }) };
      if (error instanceof SecurityException) audit.tally(noteOnRefusal(method, link.peer, error));
      return failure(statusOf(error), error);
    }
  };
}

function statusOf(error: unknown): number {
  if (error instanceof Unknown) return AtpStatus.NOT_FOUND;
  if (error instanceof SecurityException) return AtpStatus.FORBIDDEN;
  if (error instanceof IllegalArgumentException || error instanceof SyntaxError) return AtpStatus.BAD_REQUEST;
  return AtpStatus.INTERNAL_ERROR;
}

function failure(status: number, error: unknown): AtpResponse {
  return { status, body: writeBody(failureOf(error)) };
}
