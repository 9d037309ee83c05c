import { z } from 'zod';
import { SecurityException } from '../../../../lib/exceptions.ts';
import type { AgletRef } from '../../../../lib/host-link.ts';
import { MessageManager } from '../../../../lib/message-manager.ts';
import { copyOfRef } from '../../../../lib/whereabouts.ts';
import type { Bundle } from '../../bundler/bundle.ts';
import type { RuntimeEvent } from '../events.ts';
import type { Retracts } from '../handover/retracts.ts';
import { checkValueSize } from '../limits.ts';
import type { Needs } from '../needs.ts';
import { ask, callerFields } from '../network/wire.ts';
import type { AgletFactory, CreationOptions } from '../operations/aglet-factory.ts';
import { parseDestination } from '../places.ts';
import type { Turn } from '../resident/mailbox.ts';
import type { CallingAglet } from '../resident/resident.ts';
import type { Residents } from '../resident/residents.ts';
import { address, agletId, name } from '../schemas.ts';
import type { CreationsElsewhere } from './creations-elsewhere.ts';
import type { Requests } from './requests.ts';
import { type CallTable, callingAgletOf, type QueryTable, type Scope } from './scope.ts';

interface Parts extends Needs<'places' | 'limits' | 'events' | 'reach' | 'hooks' | 'residents'> {
  factory: AgletFactory;
  elsewhere: CreationsElsewhere;
  requests: Requests;
  retracts: Retracts;
  /** Turns the code base that a program gives into code. */
  loadCode(codeBase: string): Promise<Bundle>;
}

/** Calls that concern other aglets and the context itself. */
export function contextCalls(parts: Parts) {
  const { places, events, reach, hooks, residents, factory, requests, retracts } = parts;

  async function sourceOf(
    codeBase: string | null,
    { caller: { passport } }: Scope,
  ): Promise<CreationOptions['source']> {
    if (!passport) return { bundle: await parts.loadCode(codeBase ?? '') };
    if (codeBase === null || codeBase === `bundle:${passport.bundle}`) return { parent: passport };
    throw new SecurityException('An aglet can create aglets only from its own code. Pass null, and import the class.');
  }

  const calls = {
    request: requests.call,
    createAglet: {
      args: z.object({
        codeBase: address.nullable(),
        className: name.nullable(),
        init: z.string(),
        at: address.optional(),
      }),
      async handle({ codeBase, className, init, at }, scope) {
        checkValueSize(init, 'The initial value', parts);
        const { context, caller } = scope;
        const source = await sourceOf(codeBase, scope);
        const options = { source, className, init, context };
        return at === undefined ? (await factory.create(options)).ref : parts.elsewhere.create(options, at, caller);
      },
    },
    retractAglet: {
      args: z.object({ address, id: agletId }),
      handle: ({ address, id }, { context, caller }) => retracts.retract(id, address, context, caller),
    },
    listAgletsAt: {
      args: z.object({ address }),
      async handle(args, { caller }) {
        const place = parseDestination(args.address);
        if (places.isOurs(place)) return refsIn(residents, place.context);
        const link = await reach.transportFor(caller).connect(place.url);
        hooks.emit('sendingRequest', caller, { place: place.url, detail: 'list' });
        return (await ask(link, 'LIST', callerFields(caller), { context: place.context })).aglets;
      },
    },
  } satisfies Partial<CallTable>;

  const queries = {
    getProperty: {
      args: z.object({ key: name }),
      handle: ({ key }, { context, caller }) => places.getProperty(context, key, caller),
    },
    setProperty: {
      args: z.object({ key: name, value: z.string().nullable() }),
      handle: ({ key, value }, { context, caller }) => places.setProperty(context, key, value, caller),
    },
    listAglets: {
      args: z.object({ id: agletId.optional() }),
      handle: ({ id }, { context }) =>
        (id === undefined ? residents.list() : [residents.find(id)]).flatMap((listing) =>
          listing?.context === context ? [{ ...copyOfRef(listing), state: listing.state }] : [],
        ),
    },
    listSubscribers: {
      args: z.object({ kind: name }),
      handle({ kind }, { context, caller }) {
        const isSender = ({ id }: AgletRef): number => Number(id === caller.local?.id);
        return residents
          .subscribers(context, kind)
          .map(copyOfRef)
          .sort((one, other) => isSender(one) - isSender(other));
      },
    },
    listenToContext: {
      args: z.object({ listening: z.boolean() }),
      handle({ listening }, scope) {
        if (scope.listen) return scope.listen(listening);
        const callingAglet = callingAgletOf(scope);
        if (!listening) return callingAglet.instance.cleanUps.run('context events');
        callingAglet.instance.cleanUps.set(
          'context events',
          events.listen((event) => announceTo(callingAglet, event)),
        );
      },
    },
  } satisfies Partial<QueryTable>;

  return { calls, queries };
}

export function refsIn(residents: Residents, context: string): AgletRef[] {
  return residents.list().flatMap((listing) => (listing.context === context ? copyOfRef(listing) : []));
}

function announceTo(
  { resident, instance }: CallingAglet,
  { type, context, aglet, text, parent, owner }: RuntimeEvent,
): void {
  // What an aglet says is for its owner's other aglets. Hearing itself, a listener that logs would never stop.
  const isSpoken = type === 'showMessage' || type === 'agletFailed' || type === 'agletStateChanged';
  if (context !== resident.context || (isSpoken && (owner !== resident.passport.owner || aglet?.id === resident.id)))
    return;
  const event = { type, context, aglet, text, parent };
  const tell = async (turn: Turn): Promise<void> => {
    if (instance.isEnded || instance.isPaused) return;
    const told = instance.perform({ op: 'contextEvent', event }, { turn });
    await told.catch((error) => resident.fail('A context listener', error));
    await resident.checkpoints.finishTurn(instance);
  };
  try {
    resident.mailbox.post({ priority: MessageManager.NORM_PRIORITY, size: text?.length ?? 0 }, tell).catch(() => {});
  } catch (error) {
    instance.cleanUps.run('context events');
    resident.fail('Listening to its context', error);
  }
}
