import { IllegalStateException } from '../../../../lib/exceptions.ts';
import type { StackMapper } from '../../bundler/stack-mapper.ts';
import type { Realm, RealmHost } from '../../domains/domain.ts';
import type { Outcome, Query, Report } from '../../domains/protocol.ts';
import { failureOf } from '../failures.ts';
import { compiled } from '../schemas.ts';
import { query, report } from './reports.ts';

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

  receive(text: string): void {
    let received: Report;
    try {
      received = compiled(report).parse(JSON.parse(text));
    } catch {
      this.lost(() => true, 'its code has tampered with the framework');
      return;
    }
    this.listeners.get(received.instance)?.receive(received);
  }

  answer(text: string): string {
    let result: Outcome;
    try {
      const asked = compiled(query).parse(JSON.parse(text));
      const listener = this.listeners.get(asked.instance);
      if (!listener) throw new IllegalStateException('The aglet is no longer here.');
      result = { value: listener.answer(asked) };
    } catch (error) {
      result = failureOf(error);
    }
    return JSON.stringify(result);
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
