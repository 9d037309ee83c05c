import type { z } from 'zod';
import { IllegalArgumentException } from '../../../../lib/exceptions.ts';
import { isToItself, OUTWARD_CALLS } from '../../../../lib/host-link.ts';
import { type SiteDirectory, siteCalls } from '../../../sites/site-calls.ts';
import { type PostParts, postCalls } from '../../services/ports/post-calls.ts';
import type { Environment } from '../environment.ts';
import type { Operations } from '../operations/operations.ts';
import { principalOf } from '../principal.ts';
import type { Visitor } from '../resident/resident.ts';
import { checked } from '../schemas.ts';
import { compressionCalls } from './compression-calls.ts';
import { type ContextParts, contextCalls } from './context-calls.ts';
import { contextQueries } from './context-queries.ts';
import type { OwnServices } from './own-services.ts';
import { Parcels } from './parcels.ts';
import type { CallTable, QueryTable, Scope } from './scope.ts';
import { selfCalls } from './self-calls.ts';
import { storageCalls } from './storage-calls.ts';

export type HostApiParts = ContextParts &
  Omit<PostParts, 'parcels'> & { operations: Operations; services: OwnServices; sites?: SiteDirectory };

type AnyTable = Record<string, { args: z.ZodType; handle(args: unknown, scope: Scope): unknown }>;

/** The host's end of `HostLink`: everything that an aglet can make its host do, and nothing else. */
export class HostApi {
  readonly #calls: CallTable;
  readonly #queries: QueryTable;
  readonly #unsaved: Environment['unsaved'];

  constructor(environment: Environment, parts: HostApiParts) {
    this.#unsaved = environment.unsaved;
    const parcels = new Parcels(environment.limits.stagedSize);
    const self = selfCalls(environment, parts.operations);
    const sites = siteCalls(environment, parts.sites, parcels, parts.messaging);
    this.#calls = {
      ...self.calls,
      ...sites.calls,
      ...parts.services.calls,
      ...contextCalls(environment, parts),
      ...compressionCalls,
      ...storageCalls(environment),
      ...postCalls(environment, { ...parts, parcels }),
    };
    this.#queries = { ...self.queries, ...sites.queries, ...contextQueries(environment, parts.residents) };
  }

  async call(name: string, args: unknown, scope: Scope): Promise<unknown> {
    const { visitor } = scope;
    if (visitor && OUTWARD_CALLS.includes(name) && !isToItself(visitor.resident.id, args)) {
      visitor.resident.checkpoints.takeBeforeSending(visitor.instance);
      // A request waits only if its aglet turns out to be elsewhere.
      if (name !== 'request') await this.#unsaved.saved();
    }
    return serve(this.#calls, name, args, scope);
  }

  ask(name: string, args: unknown, scope: Scope): unknown {
    return serve(this.#queries, name, args, scope);
  }
}

export function scopeOf(visitor: Visitor): Scope {
  const { resident, occasion, wait } = visitor;
  const { id, passport, context } = resident;
  return { context, visitor, caller: { wait, local: { id, occasion }, ...principalOf(passport) } };
}

function serve(table: AnyTable, name: string, args: unknown, scope: Scope): unknown {
  const handler = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!handler) throw new IllegalArgumentException(`This host has no service "${name.slice(0, 100)}".`);
  return handler.handle(checked(handler.args, args, name), scope);
}
