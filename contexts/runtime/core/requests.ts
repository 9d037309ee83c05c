import { MAX_REQUEST_TIMEOUT_MS } from '../../../atp/limits.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { NotHandledException } from '../../../lib/exceptions.ts';
import type { AgletRef, AgletRequest, RequestResult } from '../../../lib/host-link.ts';
import { Message } from '../../../lib/message.ts';
import { bearerOf, describeRequest } from '../services/audit/notes.ts';
import { noteAnswer, noteRequest } from '../services/policy/egress.ts';
import type { PortService } from '../services/ports/port-service.ts';
import { checkNotPosted } from '../services/ports/posted-state.ts';
import { noteSent } from './cycles/wait.ts';
import type { Environment } from './environment.ts';
import { failureOf, quotesAnAglet } from './failures.ts';
import type { Departures } from './handover/departures.ts';
import { ask, callerFields } from './network/wire.ts';
import type { AgletFactory } from './operations/aglet-factory.ts';
import type { Caller } from './operations/caller.ts';
import type { Lifecycle } from './operations/lifecycle.ts';
import type { Locator } from './operations/locator.ts';
import { type Messaging, replyTimeout } from './operations/messaging.ts';
import type { Resident } from './resident/resident.ts';

/** The holder's own time limit should end first, since it can say more about why. */
export const NETWORK_ALLOWANCE_MS = 10_000;

/** All that can be asked of a posted aglet. `activate` takes it back, as long as it is in the outbox. */
const WHILE_POSTED: AgletRequest['op'][] = ['describe', 'dispose', 'activate'];

export interface RequestParts {
  locator: Locator;
  factory: AgletFactory;
  lifecycle: Lifecycle;
  departures: Departures;
  messaging: Messaging;
  portService: PortService;
}

/** All that a proxy can ask of an aglet, wherever the aglet is. */
export class Requests {
  readonly #environment: Environment;
  readonly #parts: RequestParts;

  constructor(environment: Environment, parts: RequestParts) {
    this.#environment = environment;
    this.#parts = parts;
  }

  send(target: AgletRef, request: AgletRequest, caller: Caller): Promise<RequestResult> {
    const waitMs =
      request.op === 'message' ? replyTimeout(request, this.#environment) : this.#environment.limits.operationMs;
    const timeoutMs = Math.min(waitMs + NETWORK_ALLOWANCE_MS, MAX_REQUEST_TIMEOUT_MS);
    return this.#parts.locator.follow(target, {
      by: caller,
      here: (resident) => this.perform(resident, request, caller),
      there: async (link, { id, hop }, { context, url }) => {
        caller.local?.occasion?.releaseReply?.();
        if (caller.passport) await this.#environment.unsaved.saved();
        noteRequest(this.#environment, caller, { place: url, ...describeRequest(request) });
        const result = await ask(
          link,
          'MESSAGE',
          { id, hop, request, wait: noteSent(caller.wait, link), ...callerFields(caller) },
          { context, timeoutMs },
        );
        // The answer may say where the aglet is, but not make the proxy stand for another.
        return { ...result, ref: { ...result.ref, id } };
      },
    });
  }

  /** As `perform`, for the server with the key `place`. All the aglet's own words count as sent by it. */
  async answer(resident: Resident, request: AgletRequest, caller: Caller, place: string): Promise<RequestResult> {
    const { quotas } = this.#environment;
    const { owner } = resident.passport;
    if (request.op === 'message' && request.type !== Message.ONEWAY) {
      try {
        quotas.checkMaySend(owner);
      } catch (error) {
        throw new NotHandledException(`"${request.kind}" was not handled. ${messageOf(error)}`);
      }
    }
    const note = (text: string, detail?: string): void =>
      noteAnswer(this.#environment, { ...bearerOf(resident.passport), place, detail, bytes: Buffer.byteLength(text) });
    const result = await this.perform(resident, request, caller).catch((error: unknown) => {
      if (quotesAnAglet(error)) note(JSON.stringify(failureOf(error)), 'an exception');
      throw error;
    });
    if (result.reply !== undefined) note(result.reply);
    if (result.description?.text) note(result.description.text, 'its text');
    return result;
  }

  async perform(resident: Resident, request: AgletRequest, caller: Caller): Promise<RequestResult> {
    const { factory, lifecycle, departures, messaging, portService } = this.#parts;
    const { ref } = resident;
    if (!WHILE_POSTED.includes(request.op)) checkNotPosted(resident, this.#environment);
    if (request.op === 'message') return messaging.deliver(resident, request, caller);
    if (request.op === 'describe') return { ref, description: resident.describe() };

    const action = request.op === 'post' ? 'dispatch' : request.op === 'suspend' ? 'deactivate' : request.op;
    this.#environment.admission.checkMayControl(caller, resident, action);
    switch (request.op) {
      case 'dispatch':
        return { ref: await departures.dispatch(resident, caller, request.destination) };
      case 'post':
        await portService.postAglet(resident, caller, request);
        return { ref };
      case 'clone':
        return { ref, copy: await factory.clone(resident, caller) };
      case 'deactivate':
      case 'suspend':
        await lifecycle[request.op](resident, caller, request.duration);
        return { ref };
      default:
        await lifecycle[request.op](resident, caller);
        return { ref };
    }
  }
}
