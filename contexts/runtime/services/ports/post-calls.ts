import { z } from 'zod';
import { IllegalStateException, SecurityException } from '../../../../lib/exceptions.ts';
import { serialize } from '../../../../lib/serialization.ts';
import { POST_WAITING, type PortCalls, type PortQueries } from '../../../../lib/services/object-port.ts';
import { type CallTable, callingAgletOf, type QueryTable, relayToAglet, stage } from '../../core/host-calls/scope.ts';
import { checkValueSize } from '../../core/limits.ts';
import type { CallingAglet } from '../../core/resident/resident.ts';
import type { Effect } from '../../core/resident/staged-writes.ts';
import { address, count, name } from '../../core/schemas.ts';
import type { PostContent } from '../../store/tables/outbox-table.ts';
import type { StoredPost } from '../../store/tables/port-table.ts';
import type { Needs } from '../needs.ts';
import { portChanges } from './methods.ts';
import type { Parcels } from './parcels.ts';
import type { PortService } from './port-service.ts';
import { checkMayRead } from './ports.ts';

interface Parts extends Needs<'identity' | 'store' | 'limits' | 'places' | 'messaging'> {
  parcels: Parcels;
}

/** Opening object ports, posting to them, and taking and collecting from them. */
export function postCalls(parts: Parts, { ports, outbox, collector }: PortService) {
  const { identity, places, store, parcels, messaging } = parts;
  const portRef = z.object({ address, port: name });
  /** The removals of the posts that are on their way to aglets. A state from before a post came must not remove it. */
  const unaccepted = new Map<number, Required<Effect>>();

  const calls: CallTable<PortCalls> = {
    openPort: {
      args: portChanges.extend({ port: name }),
      async handle({ port, ...access }, { caller, callingAglet }) {
        await ports.open(caller, port, access.senders, access);
        const notice = { key: `port ${port}`, kind: POST_WAITING, arg: port };
        if (callingAglet) relayToAglet(callingAglet, messaging, notice, (notify) => ports.watch(port, notify));
      },
    },
    closePort: {
      args: z.object({ port: name }),
      handle: ({ port }, { caller }) => ports.close(caller, port),
    },
    post: {
      args: portRef.extend({ value: z.string().optional(), parcel: count.optional() }),
      async handle({ value = serialize(undefined), parcel, ...ref }, scope) {
        checkValueSize(value, 'The post', parts);
        const held = parcel === undefined ? undefined : parcels.take(callingAgletOf(scope).instance, parcel);
        const content: PostContent = held
          ? { type: 'bytes', body: held.bytes, manifest: held.manifest }
          : { type: 'value', body: Buffer.from(value) };
        const { callingAglet } = scope;
        if (callingAglet) stageOrDiscard(callingAglet, outbox.prepare(callingAglet.resident.passport, ref, content));
        else await outbox.postValue(ref, content);
      },
    },
    countUndelivered: {
      args: portRef,
      handle: async (ref, { caller }) => outbox.countWaiting(caller.owner, ref),
    },
    collectFromPort: {
      args: portRef,
      async handle(ref, { caller, context }) {
        checkMayRead(caller);
        if (caller.owner !== identity.owner) {
          throw new SecurityException('A server collects in its own name, so a visitor cannot have it do that.');
        }
        const { aglets, posts, refusals, obstacle } = await collector.collect(ref, { context });
        const refs = aglets.flatMap((id) => {
          const row = store.aglets.get(id);
          return row ? [{ id, address: places.urlOf(context), home: row.home, hop: row.hop }] : [];
        });
        return { aglets: refs, posts, problems: obstacle ? [...refusals, obstacle] : refusals };
      },
    },
    takePost: {
      args: z.object({ port: name }),
      async handle({ port }, { caller, callingAglet }) {
        if (!callingAglet) return (await ports.consume(caller, port, async (post) => handedOut(post))) ?? null;
        const taken = callingAglet.instance.isEnded ? undefined : ports.take(caller, port);
        if (!taken) return null;
        const { id } = taken.post;
        unaccepted.set(id, taken.removal);
        callingAglet.instance.cleanUps.set(taken.removal, () => {
          unaccepted.delete(id);
          taken.removal.discarded();
        });
        return { id, ...handedOut(taken.post) };
      },
    },
  };

  const queries: QueryTable<PortQueries> = {
    acceptPost: {
      args: z.object({ id: count }),
      handle({ id }, scope) {
        const callingAglet = callingAgletOf(scope);
        const removal = unaccepted.get(id);
        if (!removal || !callingAglet.instance.cleanUps.delete(removal)) {
          throw new IllegalStateException('The aglet was not given that post.');
        }
        unaccepted.delete(id);
        stageOrDiscard(callingAglet, removal);
      },
    },
  };

  return { calls, queries };
}

function stageOrDiscard(callingAglet: CallingAglet, effect: Required<Effect>): void {
  try {
    stage(callingAglet, effect);
  } catch (error) {
    effect.discarded();
    throw error;
  }
}

export function handedOut({ sender, owner, type, body }: StoredPost): { sender: string; owner: string; value: string } {
  return { sender, owner, value: type === 'value' ? Buffer.from(body).toString() : serialize(new Uint8Array(body)) };
}
