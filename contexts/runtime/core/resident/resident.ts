import { Passport } from '../../../../atp/identity/passport.ts';
import { SecurityException } from '../../../../lib/exceptions.ts';
import type {
  AgletDescription,
  AgletRef,
  AgletState,
  ContextEventType,
  SenderRecord,
} from '../../../../lib/host-link.ts';
import type { ProtectionRecord } from '../../../../lib/protections.ts';
import type { CallbackCall } from '../../domains/protocol.ts';
import type { Activity, Checkpoint, CustodyRow } from '../../store/tables/aglet-table.ts';
import type { Events, RuntimeEvent, Trace } from '../events.ts';
import { failureOf, Interrupted } from '../failures.ts';
import type { Places } from '../places.ts';
import type { RealmKey } from '../realms/realms.ts';
import type { AdmissionRules } from '../rules.ts';
import { Alarms, type Ring } from './alarms.ts';
import { type CheckpointParts, Checkpoints } from './checkpoints.ts';
import { Instance, type InstanceParts } from './instance.ts';
import { Mailbox, Priority, type Turn, type TurnState, type Wait } from './mailbox.ts';
import { readCheckpoint, type Saved } from './snapshot.ts';
import { Traits } from './traits.ts';

/** The aglet whose code is calling its host. */
export interface CallingAglet {
  resident: Resident;
  instance: Instance;
  turnState: TurnState | undefined;
  wait?: Wait;
}

export interface ResidentParts extends InstanceParts, CheckpointParts {
  places: Places;
  events: Events;
  admission: AdmissionRules;
  notesEveryCall: boolean;
  /** These lead to the parts that are built on residents: the host's calls, messaging and the cycle finder. */
  call(name: string, args: unknown, callingAglet: CallingAglet): Promise<unknown>;
  ask(name: string, args: unknown, callingAglet: CallingAglet): unknown;
  ring(resident: Resident, kind: string, claim: (turn: Turn) => boolean): void;
  cycles: { noteQueued(resident: Resident): void; noteChange(resident: Resident): void };
}

/** An aglet in this server's custody: its mailbox, its checkpoints, and its instance while it is active. */
export class Resident {
  readonly id: string;
  /** An upgrade replaces it. */
  passport: Passport;
  readonly context: string;
  readonly hop: number;
  readonly mailbox: Mailbox;
  readonly checkpoints: Checkpoints;
  /** A suspended aglet is stored as active, so a restart wakes it. */
  activity: Activity | 'suspended';
  custody: 'here' | 'leaving' | 'in-doubt' | 'released';
  instance?: Instance;
  traits: Traits;
  alarms: Alarms;
  text = '';
  /** For a state machine: where it is, and the events that it would accept. */
  machine?: { state: string; accepts: string[] };
  /** Set by `MessageManager.destroy`. */
  refusesMessages = false;
  /** While true it is not started again, because a request is to act on its last checkpoint. */
  isSeized = false;
  readonly #parts: ResidentParts;
  #strikes: number[] = [];

  constructor(parts: ResidentParts, row: CustodyRow, saved: Saved) {
    this.#parts = parts;
    this.checkpoints = new Checkpoints(parts, this, (instance, reason) => this.#fault(instance, reason, true));
    this.passport = Passport.verify(row.passport);
    this.id = this.passport.id;
    this.context = row.context;
    this.hop = row.hop;
    this.activity = row.activity;
    this.custody = row.status === 'leaving' ? 'in-doubt' : 'here';
    this.mailbox = new Mailbox(parts.clock, parts.limits);
    [this.traits, this.alarms] = this.#traitsFrom(saved);
  }

  get ref(): AgletRef {
    const { id, context, passport, hop } = this;
    return { id, address: this.#parts.places.urlOf(context), home: passport.home, hop };
  }

  /** What the receivers of its messages are told. */
  get sender(): SenderRecord {
    return { owner: this.passport.owner, aglet: this.ref };
  }

  get state(): AgletState {
    if (this.custody !== 'here') return 'leaving';
    return this.activity === 'suspended' || (this.activity === 'active' && this.waiting) ? 'inactive' : this.activity;
  }

  /** Why its owner's policy keeps it from running now. It is stored as active, and goes on when that ends. */
  get waiting(): string | undefined {
    return this.instance ? undefined : this.#parts.admission.whyWaiting(this.passport.owner);
  }

  /** False once its owner has been given another domain, or another amount of memory. */
  get isInItsRealm(): boolean {
    return this.instance?.isIn(this.#realm()) ?? true;
  }

  get protections(): ProtectionRecord[] {
    return this.traits.protections;
  }

  describe(): AgletDescription {
    const { className, bundle, owner, createdAt } = this.passport;
    const { ref, state, text, waiting } = this;
    return { className, bundle, owner, createdAt, state, text, waiting, ...ref };
  }

  /**
   * If it should be active and has no instance, go on from its checkpoint: the owed callback, then `run`.
   * Resolves when the instance exists, or with the reason why it could not be made.
   * `arrived` is the checkpoint that it was constructed with, if it has never run here since.
   */
  start(arrived?: Saved): Promise<Error | undefined> {
    let started: Instance | undefined;
    const loading = new Promise<Error | undefined>((loaded) => {
      const revive = async (turn: Turn): Promise<void> => {
        // Its storage must show what its last instance wrote. If the disk refuses, that has been reported.
        if (!arrived) await this.#parts.unsaved.saved().catch(() => {});
        if (this.instance || this.activity !== 'active' || this.isSeized || this.waiting) return;
        const owed = await this.#load(turn, arrived);
        loaded(owed instanceof Error ? owed : undefined);
        if (owed instanceof Error) return;
        started = this.instance;
        if (owed.name === 'onActivation') this.emit('agletActivated');
        // These two happen once in a life, so a crash should not make them happen again.
        await this.callback({ turn }, owed, owed.name === 'onCreation' || owed.name === 'onClone');
      };
      void this.schedule(Priority.START, revive).then(() => loaded(undefined));
    });
    // A turn of its own, so that it waits for a dispatch that the callback began without awaiting.
    void this.schedule(Priority.RUN, async (turn) => {
      if (started?.isEnded === false && this.activity === 'active') await this.callback({ turn }, { name: 'run' });
    });
    return loading;
  }

  /** That call is now this turn's to answer. Without a turn, it is about to be queued. */
  noteWait(wait: Wait | undefined, turn?: Turn): void {
    if (!wait) return;
    wait.place = { resident: this, turn };
    if (!turn && this.mailbox.holder) this.#parts.cycles.noteQueued(this);
  }

  /** Queue work that nobody waits for. It is dropped if the aglet leaves first. */
  schedule(priority: number, work: (turn: Turn) => Promise<void>): Promise<void> {
    const reported = (turn: Turn): Promise<void> => work(turn).catch((error) => this.fail('Its host', error));
    return this.mailbox.post({ priority }, reported).catch(() => {});
  }

  /**
   * `Guest.runCallback` runs it, in the aglet's realm (domains/guest/guest.ts). A failing callback is reported, and
   * the aglet lives on. Only a veto, during an operation, is thrown.
   */
  async callback(turnState: TurnState, callback: CallbackCall, mustCheckpoint = false): Promise<void> {
    const { instance } = this;
    try {
      await instance?.perform({ op: 'callback', callback }, turnState);
    } catch (error) {
      if (turnState.isOperating && error instanceof SecurityException) throw error;
      this.fail(this.#nameOf(callback), error);
    }
    // The operation commits what its callback wrote.
    if (!turnState.isOperating) await this.checkpoints.finishTurn(instance, mustCheckpoint);
  }

  /** The store has it with this code and this checkpoint now, and it has no instance. */
  takeCode(passport: Passport, checkpoint: Checkpoint): void {
    this.passport = passport;
    this.machine = undefined;
    this.text = '';
    this.#strikes = [];
    [this.traits, this.alarms] = this.#traitsFrom(readCheckpoint(checkpoint));
  }

  /** End its instance where it stands. */
  drop(why: Interrupted): void {
    const { instance } = this;
    this.instance = undefined;
    this.alarms.stop();
    this.mailbox.forgetParked();
    instance?.end(why);
  }

  emit(type: ContextEventType, details: Partial<RuntimeEvent> = {}): void {
    const { className, owner } = this.passport;
    this.#parts.events.emit({ type, context: this.context, aglet: this.ref, className, owner, ...details });
  }

  trace(trace: Trace): void {
    const { events } = this.#parts;
    if (events.isTraced) events.trace({ ...trace, aglet: this.ref, className: this.passport.className });
  }

  /** Tell its owner and the operator that `what` failed. */
  fail(what: string, thrown: unknown): void {
    if (thrown instanceof Interrupted) return;
    const { error } = failureOf(thrown);
    this.emit('agletFailed', { text: `${what} failed: ${error.name}: ${error.message}`, error });
  }

  /** A machine's author knows its `run` as the entry of a state. */
  #nameOf({ name }: CallbackCall): string {
    return name === 'run' && this.machine ? `The state "${this.machine.state}"` : name;
  }

  /** Gives the callback that is owed, or why there is no instance. */
  async #load(turn: Turn, arrived?: Saved): Promise<CallbackCall | Error> {
    try {
      const saved = arrived ?? readCheckpoint(this.#parts.unsaved.checkpointOf(this.id));
      const { snapshot, owed } = saved;
      if (!arrived) [this.traits, this.alarms] = this.#traitsFrom(saved);
      this.refusesMessages = false;
      this.instance = this.#newInstance();
      this.checkpoints.reset(turn, snapshot.init === undefined ? owed : 'onCreation', snapshot.init);
      const { notesEveryCall } = this.#parts;
      const { state = null } = snapshot;
      const isArrival = owed === 'onArrival' && snapshot.init === undefined;
      const start = { op: 'start', facts: this.describe(), state, isArrival, notesEveryCall } as const;
      this.checkpoints.isDurable = (await this.instance.perform(start)) === true;
      this.alarms.start();
      if (snapshot.init !== undefined) return { name: 'onCreation', init: snapshot.init };
      if (owed === 'onArrival') return { name: owed, location: this.ref.address };
      return owed === 'onClone' ? { name: owed } : { name: 'onActivation', duration: 0 };
    } catch (error) {
      if (error instanceof Interrupted) return error;
      this.drop(new Interrupted('It could not be loaded.'));
      this.fail('Loading it', error);
      this.#quarantine('it could not be loaded');
      return error as Error;
    }
  }

  #realm(): RealmKey {
    const { owner, bundle } = this.passport;
    return { domain: this.#parts.admission.domainFor(this.passport), owner, bundle };
  }

  #newInstance(): Instance {
    const instance: Instance = new Instance(this.#parts, this.#realm(), {
      call: (name, args, turnState, wait) =>
        this.#parts.call(name, args, { resident: this, instance, turnState, wait }),
      waitsChanged: () => this.#parts.cycles.noteChange(this),
      ask: (name, args, turnState) => this.#parts.ask(name, args, { resident: this, instance, turnState }),
      log: (text, level) => this.emit('showMessage', { text, ...(level && { level }) }),
      machine: (note) => {
        if (note.type === 'position') this.machine = note;
        this.trace(note);
      },
      runs: () => this.checkpoints.watch(instance),
      progressed: (endedTurn) => this.checkpoints.isDurable && this.checkpoints.take(instance, undefined, endedTurn),
      endedUnkept: (turn) => this.checkpoints.noteEnd(turn),
      uncaught: (what, error) =>
        this.emit('agletFailed', { text: `${what} failed: ${error.name}: ${error.message}`, error }),
      fault: (reason, isCulprit) => this.#fault(instance, reason, isCulprit),
    });
    return instance;
  }

  #traitsFrom({ snapshot, subscriptions }: Saved): [Traits, Alarms] {
    const { clock, limits } = this.#parts;
    const traits = new Traits(snapshot, subscriptions, limits);
    const ring: Ring = (kind, claim) => this.#parts.ring(this, kind, claim);
    return [traits, new Alarms(traits.alarms, clock, ring, (...taken) => this.checkpoints.noteAlarm(...taken))];
  }

  #fault(instance: Instance, reason: string, isCulprit: boolean): void {
    if (instance !== this.instance) return;
    const { clock, limits } = this.#parts;
    const text = isCulprit
      ? `The aglet was stopped: ${reason}.`
      : `The aglet was stopped with another of its owner's aglets: ${reason}.`;
    this.drop(new Interrupted(text, { isFault: true }));
    this.emit('agletFailed', { text });
    // What would have resumed it has ended with its instance.
    if (this.activity === 'suspended') this.activity = 'active';
    const recent = this.#strikes.filter((time) => clock.now() - time < limits.strikeWindowMs);
    this.#strikes = isCulprit ? [...recent, clock.now()] : recent;
    if (this.#strikes.length >= limits.strikes) this.#quarantine(`it was stopped ${limits.strikes} times`);
    else void this.start();
  }

  #quarantine(reason: string): void {
    const { store } = this.#parts;
    this.activity = 'quarantined';
    this.#strikes = [];
    this.emit('agletFailed', { text: `The aglet is quarantined, with its last checkpoint, because ${reason}.` });
    const save = async (): Promise<void> => {
      if (this.activity === 'quarantined') await store.commit(() => store.aglets.setActivity(this.id, 'quarantined'));
    };
    void this.schedule(Priority.START, save);
  }
}

/** The aglet on this server at which that call stands. */
export function residentAt({ place }: Wait): Resident | undefined {
  return place && 'resident' in place ? (place.resident as Resident) : undefined;
}
