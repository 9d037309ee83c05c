import { z } from 'zod';
import { MAX_REQUEST_TIMEOUT_MS } from '../../../../atp/limits.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { NotHandledException } from '../../../../lib/exceptions.ts';
import type { AgletRef, AgletRequest, PortRef, RequestResult } from '../../../../lib/host-link.ts';
import { Message } from '../../../../lib/message.ts';
import { noteSent } from '../cycles/sent-calls.ts';
import { failureOf, quotesAnAglet } from '../failures.ts';
import type { Departures } from '../handover/departures.ts';
import type { Exchange } from '../hooks.ts';
import { NETWORK_ALLOWANCE_MS } from '../limits.ts';
import type { Needs } from '../needs.ts';
import { ask, callerFields } from '../network/wire.ts';
import type { AgletFactory } from '../operations/aglet-factory.ts';
import { type Caller, senderOf } from '../operations/caller.ts';
import type { Lifecycle } from '../operations/lifecycle.ts';
import type { Loans } from '../operations/loans.ts';
import type { Locator } from '../operations/locator.ts';
import { type Messaging, replyTimeout } from '../operations/messaging.ts';
import type { Resident } from '../resident/resident.ts';
import { agletRequest, whereabouts } from '../schemas.ts';
import type { CallTable } from './scope.ts';

/** Resolves once the aglet is stored, to be sent to that port. */
export type PostAglet = (resident: Resident, caller: Caller, port: PortRef) => Promise<void>;

interface Parts extends Needs<'unsaved' | 'limits' | 'admission' | 'quotas' | 'hooks'> {
  locator: Locator;
  factory: AgletFactory;
  lifecycle: Lifecycle;
  departures: Departures;
  messaging: Messaging;
  loans: Loans;
  postAglet: PostAglet;
}

/** All that a proxy can ask of an aglet, wherever the aglet is. */
export class Requests {
  /** The host call that a proxy makes. */
  readonly call: CallTable['request'] = {
    args: z.object({ target: whereabouts, request: agletRequest, isBegun: z.boolean().optional() }),
    handle: ({ target, request, isBegun }, { caller, callingAglet }) => {
      const { loans } = this.#parts;
      if (callingAglet) loans.note(callingAglet, caller, target, request);
      return callingAglet && isBegun ? loans.claim(callingAglet, request) : this.send(target, request, caller);
    },
  };
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  send(target: AgletRef, request: AgletRequest, caller: Caller): Promise<RequestResult> {
    const { limits, locator, unsaved, hooks } = this.#parts;
    const waitMs = request.op === 'message' ? replyTimeout(request, limits) : limits.operationMs;
    const timeoutMs = Math.min(waitMs + NETWORK_ALLOWANCE_MS, MAX_REQUEST_TIMEOUT_MS);
    return locator.follow(target, {
      by: caller,
      here: (resident) => this.#perform(resident, request, caller),
      there: async (link, { id, hop }, { context, url }) => {
        caller.local?.turnState?.releaseReply?.();
        if (caller.passport) await unsaved.saved();
        hooks.emit('sendingRequest', caller, { place: url, ...describeRequest(request) });
        const sender = request.op === 'message' ? senderOf(caller) : undefined;
        const fields = { id, hop, request, sender, wait: noteSent(caller.wait, link), ...callerFields(caller) };
        const result = await ask(link, 'MESSAGE', fields, { context, timeoutMs });
        // The answer may say where the aglet is, but not make the proxy stand for another.
        return { ...result, ref: { ...result.ref, id } };
      },
    });
  }

  /** Do it to an aglet here, for the server with the key `place`. All the aglet's own words count as sent by it. */
  async answer(resident: Resident, request: AgletRequest, caller: Caller, place: string): Promise<RequestResult> {
    const { quotas, hooks } = this.#parts;
    const { owner } = resident.passport;
    if (request.op === 'message' && request.type !== Message.ONEWAY) {
      try {
        quotas.checkMaySend(owner);
      } catch (error) {
        throw new NotHandledException(`"${request.kind}" was not handled. ${messageOf(error)}`);
      }
    }
    const note = (text: string, detail?: string): boolean =>
      hooks.emit('answering', resident.passport, { place, detail, bytes: Buffer.byteLength(text) });
    const result = await this.#perform(resident, request, caller).catch((error: unknown) => {
      if (quotesAnAglet(error)) note(JSON.stringify(failureOf(error)), 'an exception');
      throw error;
    });
    if (result.reply !== undefined) note(result.reply);
    if (result.description?.text) note(result.description.text, 'its text');
    return result;
  }

  async #perform(resident: Resident, request: AgletRequest, caller: Caller): Promise<RequestResult> {
    const { factory, lifecycle, departures, messaging, admission, hooks, postAglet } = this.#parts;
    const { ref } = resident;
    hooks.emit('checkRequest', resident, request.op);
    if (request.op === 'message') return await messaging.deliver(resident, request, caller);
    if (request.op === 'describe') return { ref, description: resident.describe() };

    const action = request.op === 'post' ? 'dispatch' : request.op === 'suspend' ? 'deactivate' : request.op;
    admission.checkMayControl(caller, resident, action);
    switch (request.op) {
      case 'dispatch':
        return { ref: await departures.dispatch(resident, caller, request.destination) };
      case 'post':
        await postAglet(resident, caller, request);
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

function describeRequest(request: AgletRequest): Omit<Exchange, 'place'> {
  if (request.op !== 'message') return { detail: request.op };
  return { detail: `message "${request.kind}"`, bytes: Buffer.byteLength(request.arg) };
}
