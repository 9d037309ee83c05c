import { AgletNotFoundException } from '../../../../lib/exceptions.ts';
import { CleanUps } from '../../../common/clean-ups.ts';
import type { Clock } from '../../../common/time/clock.ts';
import { readBundle } from '../../bundler/bundle.ts';
import { StackMapper } from '../../bundler/stack-mapper.ts';
import type { DomainName, ProtectionDomain, Realm, RealmHost, Terms, Thread } from '../../domains/domain.ts';
import type { Command, WithoutInstance } from '../../domains/protocol.ts';
import type { BundleTable } from '../../store/tables/bundle-table.ts';
import { type RealmListener, SharedRealm } from './shared-realm.ts';

/** An empty realm stays this long, since its aglets often come back. */
const KEEP_WARM_MS = 60_000;
const MAX_WARM_REALMS = 16;

/** Which realm an aglet belongs in. */
export interface RealmKey {
  domain: DomainName;
  owner: string;
  bundle: string;
  /** For code that is being tried, so that real aglets find its modules as new. It is not kept warm. */
  isTrial?: boolean;
}

export type InstanceCommand = WithoutInstance<Command>;

/** One instance's place in a realm. */
export interface RealmHandle {
  readonly instance: number;
  readonly thread?: Thread;
  readonly stacks: StackMapper;
  /** The command is the realm's from then on. */
  deliver(command: InstanceCommand): void;
  leave(): void;
  /** Whether that key, under its owner's present terms, leads to this realm. */
  isIn(key: RealmKey): boolean;
}

interface Parts {
  domains: Record<DomainName, ProtectionDomain>;
  bundles: BundleTable;
  clock: Clock;
  randomBytes(length: number): Uint8Array;
  termsOf(owner: string): Terms;
}

/** Keeps one realm for each domain, owner and bundle, and routes what comes out of them. */
export class Realms {
  readonly #parts: Parts;
  readonly #open = new Map<string, SharedRealm>();
  /** The empty ones, longest empty first. */
  readonly #warm = new CleanUps<SharedRealm>();
  #lastInstance = 0;
  #steps = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  join(key: RealmKey, listener: RealmListener): RealmHandle {
    const { clock, randomBytes } = this.#parts;
    const shared = this.#realmFor(key);
    this.#warm.run(shared);
    // Sandboxes keep the number in 32 bits.
    this.#lastInstance = (this.#lastInstance % (2 ** 31 - 1)) + 1;
    const instance = this.#lastInstance;
    const deliver = (command: InstanceCommand): void => {
      this.#steps++;
      const whole = command as Command;
      whole.instance = instance;
      if (clock.isVirtual) {
        whole.now = clock.now();
        if (whole.op === 'start' || whole.op === 'findClass') whole.seed = Buffer.from(randomBytes(16)).toString('hex');
      }
      shared.realm.deliver(whole);
    };
    shared.listeners.set(instance, listener);
    return {
      instance,
      thread: shared.realm.thread,
      stacks: shared.stacks,
      deliver,
      isIn: (other) => this.#nameOf(other) === shared.name,
      leave: () => {
        if (!shared.listeners.delete(instance)) return;
        deliver({ op: 'drop' });
        if (shared.listeners.size > 0) return;
        if (!key.isTrial && this.#nameOf(key) === shared.name) this.#startCooling(shared);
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
    await Promise.all(Object.values(this.#parts.domains).map((domain) => domain.whenIdle()));
  }

  async close(): Promise<void> {
    for (const shared of this.#open.values()) this.#close(shared);
    await Promise.all(Object.values(this.#parts.domains).map((domain) => domain.close()));
  }

  #nameOf({ domain, owner, bundle, isTrial }: RealmKey): string {
    return `${isTrial ? 'trial ' : ''}${domain} ${owner} ${bundle} ${domain === 'sandbox' ? this.#parts.termsOf(owner).memoryBytes : ''}`;
  }

  #realmFor(key: RealmKey): SharedRealm {
    const name = this.#nameOf(key);
    let shared = this.#open.get(name);
    if (!shared) {
      const text = this.#parts.bundles.text(key.bundle);
      if (text === undefined) throw new AgletNotFoundException(`The code ${key.bundle} is not on this server.`);
      const bundle = readBundle(text);
      const open = (host: RealmHost): Realm =>
        this.#parts.domains[key.domain].openRealm(key.owner, bundle, host, this.#parts.termsOf(key.owner));
      shared = new SharedRealm(name, new StackMapper(bundle.map), open, (lost) => this.#close(lost));
      this.#open.set(name, shared);
    }
    return shared;
  }

  #startCooling(shared: SharedRealm): void {
    const cancel = this.#parts.clock.after(KEEP_WARM_MS, () => this.#close(shared));
    this.#warm.set(shared, cancel);
    const [coldest] = this.#warm.keys();
    if (coldest && this.#warm.size > MAX_WARM_REALMS) this.#close(coldest);
  }

  #close(shared: SharedRealm): void {
    this.#warm.run(shared);
    if (this.#open.get(shared.name) === shared) this.#open.delete(shared.name);
    shared.realm.close();
  }
}
