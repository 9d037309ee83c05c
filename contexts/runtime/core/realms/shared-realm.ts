import { z } from 'zod';
import { IllegalStateException } from '../../../../lib/exceptions.ts';
import type { StackMapper } from '../../bundler/stack-mapper.ts';
import type { Realm, RealmHost } from '../../domains/domain.ts';
import type { Outcome, Query, Report } from '../../domains/protocol.ts';
import { failureOf } from '../failures.ts';
import { answer, compiled, count, duration, errorRecord } from '../schemas.ts';

// The shapes of what a realm says. Its aglets can tamper with its kernel, so none is taken on trust.

const outcome = z.union([z.object({ error: errorRecord }), z.object({ value: z.unknown().optional() })]);
const hostCall = { instance: count, task: count, name: z.string(), args: z.unknown() };
const query: z.ZodType<Query> = z.object(hostCall);
const label = z.string().transform((text) => text.slice(0, 200));
const machineNote = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('position'),
    state: label,
    accepts: z.array(label).transform((all) => all.slice(0, 100)),
  }),
  z.object({
    type: z.literal('transition'),
    from: label.optional(),
    to: label,
    cause: z.enum(['event', 'next', 'timeout', 'failure']).optional(),
    event: label.optional(),
  }),
  z.object({ type: z.literal('caught'), state: label, error: errorRecord }),
]);
const report: z.ZodType<Report> = z.discriminatedUnion('op', [
  z.object({ op: z.literal('done'), instance: count, task: count, outcome }),
  z.object({ op: z.literal('answer'), instance: count, task: count, answer }),
  z.object({ op: z.literal('call'), call: count, ...hostCall }),
  z.object({ op: z.literal('state'), instance: count, task: count, state: z.string(), endsTurn: z.boolean() }),
  z.object({ op: z.literal('listens'), instance: count }),
  z.object({ op: z.literal('setTimer'), instance: count, timer: count, delay: duration }),
  z.object({ op: z.literal('clearTimer'), instance: count, timer: count }),
  z.object({ op: z.literal('log'), instance: count, text: z.string(), level: z.enum(['debug', 'warn']).optional() }),
  z.object({ op: z.literal('machine'), instance: count, note: machineNote }),
  z.object({
    op: z.literal('uncaught'),
    instance: count,
    source: z.enum(['timer', 'callback', 'promise', 'future', 'journey']),
    error: errorRecord,
    rejection: z.object({ id: count, task: count }).optional(),
  }),
  z.object({ op: z.literal('handled'), instance: count, rejection: count }),
]);

export interface RealmListener {
  receive(report: Report): void;
  answer(query: Query): unknown;
  /** Its domain has stopped it. */
  fault(reason: string, isCulprit: boolean): void;
}

/** Passes what a realm says, once it is checked, to the instance that it concerns. */
export class SharedRealm implements RealmHost {
  readonly name: string;
  readonly stacks: StackMapper;
  readonly realm: Realm;
  readonly listeners = new Map<number, RealmListener>();
  readonly #onLost: (realm: SharedRealm) => void;

  constructor(
    name: string,
    stacks: StackMapper,
    open: (host: RealmHost) => Realm,
    onLost: (realm: SharedRealm) => void,
  ) {
    this.name = name;
    this.stacks = stacks;
    this.#onLost = onLost;
    this.realm = open(this);
  }

  receive(given: unknown): void {
    let received: Report;
    try {
      received = compiled(report).parse(given);
    } catch {
      this.lost(() => true, 'its code has tampered with the framework');
      return;
    }
    this.listeners.get(received.instance)?.receive(received);
  }

  answer(given: unknown): Outcome {
    try {
      const asked = compiled(query).parse(given);
      const listener = this.listeners.get(asked.instance);
      if (!listener) throw new IllegalStateException('The aglet is no longer here.');
      return { value: listener.answer(asked) };
    } catch (error) {
      return failureOf(error);
    }
  }

  stopped(instance: number, reason: string): void {
    this.listeners.get(instance)?.fault(reason, true);
  }

  lost(isCulprit: (instance: number) => boolean, reason: string): void {
    const listeners = [...this.listeners];
    this.listeners.clear();
    this.#onLost(this);
    for (const [instance, listener] of listeners) listener.fault(reason, isCulprit(instance));
  }
}
