import { z } from 'zod';
import { AgletNotFoundException, IllegalStateException } from '../../lib/exceptions.ts';
import { readBundle } from '../bundler/bundle.ts';
import { StackMapper } from '../bundler/stack-mapper.ts';
import type { DomainName, ProtectionDomain, Realm, RealmHost, Terms } from '../domains/domain.ts';
import type { Command, Outcome, Query, Report } from '../domains/protocol.ts';
import type { BundleTable } from '../store/bundle-table.ts';
import type { Cancel, Clock } from './clock.ts';
import { failureOf } from './failures.ts';
import { answer, compiled, count, duration, errorRecord } from './schemas.ts';

/** An empty realm stays this long, since its aglets often come back. */
const KEEP_WARM_MS = 60_000;
const MAX_WARM_REALMS = 16;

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
  z.object({ op: z.literal('setTimer'), instance: count, timer: count, delay: duration }),
  z.object({ op: z.literal('clearTimer'), instance: count, timer: count }),
  z.object({ op: z.literal('log'), instance: count, text: z.string(), level: z.literal('debug').optional() }),
  z.object({ op: z.literal('machine'), instance: count, note: machineNote }),
  z.object({ op: z.literal('uncaught'), instance: count, source: z.enum(['timer', 'promise']), error: errorRecord }),
]);

/** Which realm an aglet belongs in. */
export interface RealmKey {
  domain: DomainName;
  owner: string;
  bundle: string;
}

export interface Occupant {
  receive(report: Report): void;
  answer(query: Query): unknown;
  /** Its domain has stopped it. */
  fault(reason: string, isCulprit: boolean): void;
}

type Unaddressed<Union> = Union extends unknown ? Omit<Union, 'instance'> : never;
export type SeatCommand = Unaddressed<Command>;

/** One instance's place in a realm. */
export interface Seat {
  readonly stacks: StackMapper;
  deliver(command: SeatCommand): void;
  leave(): void;
  /** Whether that key, under its owner's present terms, leads to this realm. */
  isIn(key: RealmKey): boolean;
}

/** Keeps one realm for each domain, owner and bundle, and routes what comes out of them. */
export class Realms {
  readonly #domains: Record<DomainName, ProtectionDomain>;
  readonly #bundles: BundleTable;
  readonly #clock: Clock;
  readonly #termsOf: (owner: string) => Terms;
  readonly #open = new Map<string, SharedRealm>();
  /** The empty ones, longest empty first. */
  readonly #warm = new Map<SharedRealm, Cancel>();
  #lastInstance = 0;
  #steps = 0;

  constructor(
    domains: Record<DomainName, ProtectionDomain>,
    bundles: BundleTable,
    clock: Clock,
    termsOf: (owner: string) => Terms,
  ) {
    this.#termsOf = termsOf;
    this.#domains = domains;
    this.#bundles = bundles;
    this.#clock = clock;
  }

  join(key: RealmKey, occupant: Occupant): Seat {
    const shared = this.#realmFor(key);
    this.#stopCooling(shared);
    // Sandboxes keep the number in 32 bits.
    this.#lastInstance = (this.#lastInstance % (2 ** 31 - 1)) + 1;
    const instance = this.#lastInstance;
    const deliver = (command: SeatCommand): void => {
      this.#steps++;
      const now = this.#clock.isVirtual ? this.#clock.now() : undefined;
      shared.realm.deliver(instance, JSON.stringify({ instance, now, ...command }));
    };
    shared.occupants.set(instance, occupant);
    return {
      stacks: shared.stacks,
      deliver,
      isIn: (other) => this.#nameOf(other) === shared.name,
      leave: () => {
        if (!shared.occupants.delete(instance)) return;
        deliver({ op: 'drop' });
        if (shared.occupants.size > 0) return;
        if (this.#nameOf(key) === shared.name) this.#startCooling(shared);
        else this.#close(shared);
      },
    };
  }

  /** How many commands have been delivered. */
  get steps(): number {
    return this.#steps;
  }

  /** Resolves once those commands have run. */
  async whenIdle(): Promise<void> {
    await Promise.all(Object.values(this.#domains).map((domain) => domain.whenIdle()));
  }

  async close(): Promise<void> {
    for (const shared of this.#open.values()) this.#close(shared);
    await Promise.all(Object.values(this.#domains).map((domain) => domain.close()));
  }

  #nameOf({ domain, owner, bundle }: RealmKey): string {
    return `${domain} ${owner} ${bundle} ${domain === 'sandbox' ? this.#termsOf(owner).memoryBytes : ''}`;
  }

  #realmFor(key: RealmKey): SharedRealm {
    const name = this.#nameOf(key);
    let shared = this.#open.get(name);
    if (!shared) {
      const text = this.#bundles.text(key.bundle);
      if (text === undefined) throw new AgletNotFoundException(`The code ${key.bundle} is not on this server.`);
      const bundle = readBundle(text);
      const open = (host: RealmHost): Realm =>
        this.#domains[key.domain].openRealm(key.owner, bundle, host, this.#termsOf(key.owner));
      shared = new SharedRealm(name, new StackMapper(bundle.map), open, (lost) => this.#close(lost));
      this.#open.set(name, shared);
    }
    return shared;
  }

  #startCooling(shared: SharedRealm): void {
    this.#warm.set(
      shared,
      this.#clock.after(KEEP_WARM_MS, () => this.#close(shared)),
    );
    const [coldest] = this.#warm.keys();
    if (coldest && this.#warm.size > MAX_WARM_REALMS) this.#close(coldest);
  }

  #stopCooling(shared: SharedRealm): void {
    this.#warm.get(shared)?.();
    this.#warm.delete(shared);
  }

  #close(shared: SharedRealm): void {
    this.#stopCooling(shared);
    if (this.#open.get(shared.name) === shared) this.#open.delete(shared.name);
    shared.realm.close();
  }
}

/** Aglets share their realm with the kernel and can tamper with it, so all that it says is checked. */
class SharedRealm implements RealmHost {
  readonly name: string;
  readonly stacks: StackMapper;
  readonly realm: Realm;
  readonly occupants = new Map<number, Occupant>();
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
    this.occupants.get(received.instance)?.receive(received);
  }

  answer(text: string): string {
    let result: Outcome;
    try {
      const asked = compiled(query).parse(JSON.parse(text));
      const occupant = this.occupants.get(asked.instance);
      if (!occupant) throw new IllegalStateException('The aglet is no longer here.');
      result = { value: occupant.answer(asked) };
    } catch (error) {
      result = failureOf(error);
    }
    return JSON.stringify(result);
  }

  stopped(instance: number, reason: string): void {
    this.occupants.get(instance)?.fault(reason, true);
  }

  lost(isCulprit: (instance: number) => boolean, reason: string): void {
    const occupants = [...this.occupants];
    this.occupants.clear();
    this.#onLost(this);
    for (const [instance, occupant] of occupants) occupant.fault(reason, isCulprit(instance));
  }
}
