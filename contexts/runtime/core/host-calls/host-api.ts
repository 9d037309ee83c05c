import type { z } from 'zod';
import { IllegalArgumentException } from '../../../../lib/exceptions.ts';
import { isToItself, OUTWARD_CALLS } from '../../domains/outward-calls.ts';
import type { CallingAglet } from '../resident/resident.ts';
import type { UnsavedCheckpoints } from '../resident/unsaved-checkpoints.ts';
import { checked } from '../schemas.ts';
import type { Scope } from './scope.ts';

type AnyTable = Record<string, { args: z.ZodType; handle(args: unknown, scope: Scope): unknown }>;

export interface HostCallTables {
  calls?: AnyTable;
  queries?: AnyTable;
}

/** The host's end of `HostLink`. An aglet can make its host do what has been registered here, and nothing else. */
export class HostApi {
  readonly #calls: AnyTable = {};
  readonly #queries: AnyTable = {};
  readonly #unsaved: UnsavedCheckpoints;

  constructor(unsaved: UnsavedCheckpoints) {
    this.#unsaved = unsaved;
  }

  register({ calls, queries }: HostCallTables): void {
    Object.assign(this.#calls, calls);
    Object.assign(this.#queries, queries);
  }

  async call(name: string, args: unknown, scope: Scope): Promise<unknown> {
    const { callingAglet } = scope;
    if (callingAglet && OUTWARD_CALLS.includes(name) && !isToItself(callingAglet.resident.id, args)) {
      callingAglet.resident.checkpoints.takeBeforeSending(callingAglet.instance);
      // A request waits only if its aglet turns out to be elsewhere.
      if (name !== 'request') await this.#unsaved.saved();
    }
    return await serve(this.#calls, name, args, scope);
  }

  ask(name: string, args: unknown, scope: Scope): unknown {
    return serve(this.#queries, name, args, scope);
  }
}

export function scopeOf(callingAglet: CallingAglet): Scope {
  const { resident, turnState, wait } = callingAglet;
  const { id, passport, context } = resident;
  const { sender } = resident;
  return { context, callingAglet, caller: { owner: passport.owner, passport, wait, sender, local: { id, turnState } } };
}

function serve(table: AnyTable, name: string, args: unknown, scope: Scope): unknown {
  const handler = Object.hasOwn(table, name) ? table[name] : undefined;
  if (!handler) throw new IllegalArgumentException(`This host has no service "${name.slice(0, 100)}".`);
  return handler.handle(checked(handler.args, args, name), scope);
}
