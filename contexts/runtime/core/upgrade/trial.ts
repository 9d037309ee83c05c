import { AgletNotFoundException, IllegalStateException } from '../../../../lib/exceptions.ts';
import { within } from '../../../common/time/clock.ts';
import type { CallbackCall, Task } from '../../domains/protocol.ts';
import type { Checkpoint, OwedCallback } from '../../store/tables/aglet-table.ts';
import { Interrupted } from '../failures.ts';
import { type HostApi, scopeOf } from '../host-calls/host-api.ts';
import type { Needs } from '../needs.ts';
import type { Realms } from '../realms/realms.ts';
import { Instance } from '../resident/instance.ts';
import type { Resident } from '../resident/resident.ts';
import { readSnapshot, writeSnapshot } from '../resident/snapshot.ts';

export interface TrialParts extends Needs<'clock' | 'limits' | 'admission' | 'residents'> {
  realms: Realms;
  api: HostApi;
}

/** These only read, or change what is stored with the aglet. */
const HARMLESS_QUERY = /^(get|list[A-Z]|set(Alarm|Priority|Protections|Service|Subscribed)$)/;
/** Nothing depends on the answers to these. */
const IDLE_QUERIES = ['setText', 'keepState'];
const ONLY_ITSELF =
  'onUpgrade can change only the aglet itself, since the upgrade may yet fail. Do the rest in onActivation.';

/**
 * Runs new code on a copy of an aglet, in a realm of its own, where nothing that it does has any effect.
 * `close` it afterwards.
 */
export class Trial {
  /** What `onUpgrade` has logged. */
  readonly output: string[] = [];
  readonly #parts: TrialParts;
  readonly #resident: Resident;
  readonly #bundle: string;
  readonly #instances: Instance[] = [];
  #standIn?: Resident;
  #isMigrating = false;
  /** The code has asked for something that only the real aglet can have, so a failure would prove nothing. */
  #isMisled = false;

  constructor(parts: TrialParts, resident: Resident, bundle: string) {
    this.#parts = parts;
    this.#resident = resident;
    this.#bundle = bundle;
  }

  /** The class of the same name; or, for an aglet that is its code's default export, the new default export. */
  async findClass(): Promise<string> {
    const { className, bundle } = this.#resident.passport;
    const nameIn = async (code: string, name: string): Promise<string> =>
      String(await this.#perform('loading', this.#newInstance(code), { op: 'findClass', name }));
    try {
      return await nameIn(this.#bundle, className);
    } catch (error) {
      const isMissing = (error as Error).cause instanceof AgletNotFoundException;
      if (!isMissing || (await nameIn(bundle, '').catch(() => {})) !== className) throw error;
      return nameIn(this.#bundle, '');
    }
  }

  /** Gives that checkpoint as the new code has it after `onUpgrade`. */
  async migrate(className: string, checkpoint: Checkpoint): Promise<Checkpoint> {
    const { state: old, init, alarms = [] } = readSnapshot(checkpoint.snapshot);
    const instance = await this.#start(className, checkpoint, old !== undefined);
    // Its life has not begun, so there is nothing to migrate.
    if (old === undefined) return checkpoint;
    this.output.length = 0;
    this.#isMisled = false;
    this.#isMigrating = true;
    const state = await this.#perform('onUpgrade', instance, { op: 'upgrade', alarms: alarms.map(([kind]) => kind) });
    this.#isMigrating = false;
    // Or what it did not await would be dropped without a word.
    if (this.#isMisled) throw failureIn('onUpgrade', new IllegalStateException(ONLY_ITSELF));
    const { traits } = this.#standIn as Resident;
    const snapshot = writeSnapshot({ state: String(state), init, ...traits.toSnapshot() });
    return { snapshot, owed: checkpoint.owed, subscriptions: [...traits.subscriptions] };
  }

  /** Wake a copy from that checkpoint, and let it go as far as it can without waiting for anything. */
  async rehearse(className: string, checkpoint: Checkpoint): Promise<void> {
    this.#isMisled = false;
    const instance = await this.#start(className, checkpoint, false);
    const callbacks: Partial<Record<OwedCallback, CallbackCall[]>> = {
      onActivation: [{ name: 'onActivation', duration: 0 }, { name: 'run' }],
      onArrival: [{ name: 'onArrival', location: this.#resident.ref.address }, { name: 'run' }],
    };
    for (const callback of callbacks[checkpoint.owed] ?? []) {
      const ended = this.#perform(callback.name, instance, { op: 'callback', callback }).then(
        () => true,
        (error) => {
          if (this.#isMisled && !instance.isEnded) return false;
          throw error;
        },
      );
      // A realm takes its tasks in order, so a callback that has not ended by this answer is waiting.
      const overtaken = this.#perform(callback.name, instance, { op: 'sketch' }).then(() => false);
      if (!(await Promise.race([ended, overtaken]))) return;
    }
  }

  close(): void {
    for (const instance of this.#instances) instance.end(new Interrupted('The trial is over.'));
    this.#standIn?.alarms.stop();
  }

  async #start(className: string, checkpoint: Checkpoint, isUpgrade: boolean): Promise<Instance> {
    this.#standIn?.alarms.stop();
    this.#standIn = this.#parts.residents.standInFor(this.#resident.id, checkpoint);
    const instance = this.#newInstance(this.#bundle);
    const facts = { ...this.#resident.describe(), className, bundle: this.#bundle };
    const state = readSnapshot(checkpoint.snapshot).state ?? null;
    await this.#perform('starting', instance, { op: 'start', facts, state, isUpgrade });
    return instance;
  }

  async #perform(step: string, instance: Instance, task: Task): Promise<unknown> {
    const { clock, limits } = this.#parts;
    try {
      return await within(clock, limits.patienceMs, instance.perform(task), () => {
        instance.end(new Interrupted('It took too long.'));
        throw new Interrupted(`It did not end within ${limits.patienceMs / 1000} s.`);
      });
    } catch (error) {
      throw failureIn(step, error as Error);
    }
  }

  #newInstance(bundle: string): Instance {
    const { admission, api } = this.#parts;
    const { owner, hosts } = this.#resident.passport;
    const realm = { domain: admission.domainFor({ owner, hosts, bundle }), owner, bundle, isTrial: true };
    const checkNotMigrating = (): void => {
      if (!this.#isMigrating) return;
      this.#isMisled = true;
      throw new IllegalStateException(ONLY_ITSELF);
    };
    const instance: Instance = new Instance(this.#parts, realm, {
      call: async () => {
        checkNotMigrating();
        return new Promise(() => {});
      },
      ask: (name, args) => {
        if (IDLE_QUERIES.includes(name)) return null;
        const resident = this.#standIn;
        if (resident && HARMLESS_QUERY.test(name))
          return api.ask(name, args, scopeOf({ resident, instance, turnState: undefined }));
        checkNotMigrating();
        this.#isMisled ||= name !== 'undoChanges';
        return null;
      },
      log: (text) => this.#isMigrating && this.output.push(text),
      uncaught: () => {},
      fault: (reason) => instance.end(new Interrupted(`It was stopped: ${reason}.`)),
    });
    this.#instances.push(instance);
    return instance;
  }
}

function failureIn(step: string, error: Error): Error {
  const cause = error instanceof Interrupted ? undefined : error;
  const words = cause && !(cause instanceof AgletNotFoundException) ? `${error.name}: ${error.message}` : error.message;
  return new AgletNotFoundException(`The aglet keeps its old code, because the new failed in ${step}. ${words}`, {
    cause,
  });
}
