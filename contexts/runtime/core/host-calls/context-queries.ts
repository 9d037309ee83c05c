import { z } from 'zod';
import type { AgletRef } from '../../../../lib/host-link.ts';
import { MessageManager } from '../../../../lib/message-manager.ts';
import type { Events, RuntimeEvent } from '../events.ts';
import type { Places } from '../places.ts';
import type { CallingAglet } from '../resident/resident.ts';
import type { Residents } from '../resident/residents.ts';
import { agletId, name } from '../schemas.ts';
import { callingAgletOf, type QueryTable } from './scope.ts';

/** What an aglet asks of its context, and has answered at once. */
export function contextQueries({
  places,
  events,
  residents,
}: {
  places: Places;
  events: Events;
  residents: Residents;
}): Pick<QueryTable, 'getProperty' | 'setProperty' | 'listAglets' | 'listSubscribers' | 'listenToContext'> {
  return {
    getProperty: {
      args: z.object({ key: name }),
      handle: ({ key }, { context }) => places.getProperty(context, key),
    },
    setProperty: {
      args: z.object({ key: name, value: z.string().nullable() }),
      handle: ({ key, value }, { context, caller }) => places.setProperty(context, key, value, caller),
    },
    listAglets: {
      args: z.object({ id: agletId.optional() }),
      handle: ({ id }, { context }) =>
        (id === undefined ? residents.list() : [residents.find(id)]).flatMap((listing) =>
          listing?.context === context ? [{ ...refOf(listing), state: listing.state }] : [],
        ),
    },
    listSubscribers: {
      args: z.object({ kind: name }),
      handle({ kind }, { context, caller }) {
        const isSender = ({ id }: AgletRef): number => Number(id === caller.local?.id);
        return residents
          .subscribers(context, kind)
          .map(refOf)
          .sort((one, other) => isSender(one) - isSender(other));
      },
    },
    listenToContext: {
      args: z.object({ listening: z.boolean() }),
      handle({ listening }, scope) {
        if (scope.listen) return scope.listen(listening);
        const callingAglet = callingAgletOf(scope);
        if (!listening) return callingAglet.instance.cleanUp('context events');
        callingAglet.instance.onEnd(
          'context events',
          events.listen((event) => announceTo(callingAglet, event)),
        );
      },
    },
  };
}

export function refsIn(residents: Residents, context: string): AgletRef[] {
  return residents
    .list()
    .filter((listing) => listing.context === context)
    .map(refOf);
}

function refOf({ id, address, home, hop }: AgletRef): AgletRef {
  return { id, address, home, hop };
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
  try {
    const turn = resident.mailbox.post(
      { priority: MessageManager.NORM_PRIORITY, size: text?.length ?? 0 },
      async (turn) => {
        if (instance.isEnded || instance.isPaused) return;
        await instance
          .perform({ op: 'contextEvent', event }, { turn })
          .catch((error) => resident.fail('A context listener', error));
        await resident.checkpoints.finishTurn(instance);
      },
    );
    turn.catch(() => {});
  } catch (error) {
    instance.cleanUp('context events');
    resident.fail('Listening to its context', error);
  }
}
