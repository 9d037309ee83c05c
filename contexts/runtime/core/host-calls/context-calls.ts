import { z } from 'zod';
import { SecurityException } from '../../../../lib/exceptions.ts';
import type { Bundle } from '../../bundler/bundle.ts';
import type { Retracts } from '../handover/retracts.ts';
import type { CoreHooks } from '../hooks.ts';
import { checkValueSize, type Limits } from '../limits.ts';
import { ask, callerFields } from '../network/wire.ts';
import type { AgletFactory, CreationOptions } from '../operations/aglet-factory.ts';
import { type Places, parseDestination } from '../places.ts';
import type { Residents } from '../resident/residents.ts';
import type { ReachRules } from '../rules.ts';
import { address, agletId, name } from '../schemas.ts';
import { refsIn } from './context-queries.ts';
import type { Requests } from './requests.ts';
import type { CallTable, Scope } from './scope.ts';

export interface ContextParts {
  places: Places;
  limits: Limits;
  reach: ReachRules;
  hooks: CoreHooks;
  residents: Residents;
  factory: AgletFactory;
  requests: Requests;
  retracts: Retracts;
  /** Turns the code base that a program gives into code. */
  loadCode(codeBase: string): Promise<Bundle>;
}

/** Calls that concern other aglets and the context itself. */
export function contextCalls(
  parts: ContextParts,
): Pick<CallTable, 'request' | 'createAglet' | 'retractAglet' | 'listAgletsAt'> {
  const { places, reach, hooks, residents, factory, requests, retracts } = parts;

  async function sourceOf(
    codeBase: string | null,
    { caller: { passport } }: Scope,
  ): Promise<CreationOptions['source']> {
    if (!passport) return { bundle: await parts.loadCode(codeBase ?? '') };
    if (codeBase === null || codeBase === `bundle:${passport.bundle}`) return { parent: passport };
    throw new SecurityException('An aglet can create aglets only from its own code. Pass null, and import the class.');
  }

  return {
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
        const { ref } = await factory.create({ source, className, init, context, isDormant: at !== undefined });
        if (at === undefined) return ref;
        try {
          return (await requests.send(ref, { op: 'dispatch', destination: at }, caller)).ref;
        } catch (error) {
          // It has never run. One that is in doubt cannot be disposed of, and must not be.
          await requests.send(ref, { op: 'dispose' }, caller).catch(() => {});
          throw error;
        }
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
        const link = await reach.connect(caller, place.url);
        hooks.emit('sendingRequest', caller, { place: place.url, detail: 'list' });
        return (await ask(link, 'LIST', callerFields(caller), { context: place.context })).aglets;
      },
    },
  };
}
