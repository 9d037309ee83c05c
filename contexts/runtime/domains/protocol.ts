import type { ErrorRecord } from '../../../lib/error-record.ts';
import type {
  AgletFacts,
  AgletRef,
  Answer,
  ContextEventRecord,
  SenderRecord,
  Serialized,
} from '../../../lib/host-link.ts';
import type { MachineNote } from '../../../lib/machine/notes.ts';
import type { Base64 } from '../../../lib/values/base64.ts';
import type { ImportCaller, WasmPort } from '../../../lib/wasm/protocol.ts';

// What a host and the kernel inside a realm say to each other. All of it is fit for JSON.

export type CallbackCall =
  | { name: 'run' | 'onDisposing' | 'onCloning' | 'onClone' | 'onCloned' }
  | { name: 'onCreation'; init: Serialized }
  | { name: 'onDispatching' | 'onReverting' | 'onArrival'; location: string }
  | { name: 'onDeactivating' | 'onActivation'; duration: number };

export type Outcome = { value?: unknown } | { error: ErrorRecord };

export interface MessageTask {
  op: 'message';
  kind: string;
  arg: Serialized;
  type: number;
  timeStamp: number;
  sender?: SenderRecord;
  /** Its serial, if `receiveMessage` has asked for it. */
  taken?: number;
  /** If given, the task stands for messages that are yet to be sent. Only a realm with a `thread` gets such a one. */
  loan?: Loan;
}

/**
 * A turn of an idle aglet, in which its thread may give it another aglet's calls. It lasts only while host and thread
 * have nothing else to say to each other, so all that the host checked for it stays true. Being charged for its time
 * is something that a thread has to say, and so is having nothing to run.
 * A handler that does more than reply keeps the turn, and its caller's `request` then comes marked `isBegun`.
 */
export interface Loan {
  /** The instance that may call. */
  borrower: number;
  /** The aglet whose turn it is. */
  ref: AgletRef;
  kinds: string[];
  /** Of a message or a reply. */
  maxSize: number;
}

/** Work that the kernel answers with a `done` report. */
export type Task =
  /** Gives the name of that aglet class, or for an empty name that of the default export. */
  | { op: 'findClass'; name: string }
  /** Without `state`, the aglet is new. With `isUpgrade`, the state is that of older code. Gives whether it is durable. */
  | {
      op: 'start';
      facts: AgletFacts;
      state: Serialized | null;
      isUpgrade?: boolean;
      /** Its first turn will be `onArrival`, and its second `run`. */
      isArrival?: boolean;
      notesEveryCall?: boolean;
    }
  /** Runs `onUpgrade`, and gives the state. `alarms` has the kinds that are set. */
  | { op: 'upgrade'; alarms: string[] }
  /** Gives nothing, or `KEPT_LATER`. */
  | { op: 'callback'; callback: CallbackCall }
  /** Gives a `Handling`. */
  | MessageTask
  | { op: 'contextEvent'; event: ContextEventRecord }
  /** Gives the calls that hold up these tasks: see `Awaited.callsOf`. */
  | { op: 'waits'; tasks: number[]; isClosed: boolean }
  /** Gives the `Sketch` of a state machine, or null for another aglet. */
  | { op: 'sketch' }
  /** Gives the aglet's state, to be looked at. */
  | { op: 'capture' }
  /** Has the state given to `keepState`. */
  | { op: 'checkpoint'; mode: CheckpointMode };

/** `ifIdle` is `ifChanged`, unless the aglet is waiting for a service. */
export type CheckpointMode = 'always' | 'ifChanged' | 'ifIdle';

/** A state of so many characters is never refused, since the number of aglets bounds them. Nobody need wait for an answer. */
export const SMALL_STATE = 4096;

/** The turn has ended, but what it has changed in the aglet's fields will come with the next turn's changes. */
export const KEPT_LATER = 'kept-later';

export type Handling = 'handled' | 'deferred' | 'not-handled';

/** `now` and `seed` are given only by a host whose time is virtual. */
export type Command = {
  instance: number;
  now?: number;
  seed?: string;
} /** `isInner`: it is part of an operation, or of a turn that has begun already. */ & (
  | (Task & { task: number; isInner?: boolean })
  | { op: 'settle'; call: number; outcome: Outcome }
  | { op: 'timer'; timer: number }
  | { op: 'drop' }
);

export type Report = { instance: number } & (
  | { op: 'done'; task: number; outcome: Outcome }
  | { op: 'answer'; task: number; answer: Answer }
  | { op: 'call'; call: number; task: number; name: string; args: unknown }
  /** What `keepState` takes, if it is no larger than `SMALL_STATE`. */
  | { op: 'state'; task: number; state: Serialized; endsTurn: boolean }
  /** From now on the aglet may have a use for `onDispatching`. Most never do, and are spared the crossing. */
  | { op: 'listens' }
  | { op: 'setTimer'; timer: number; delay: number }
  | { op: 'clearTimer'; timer: number }
  | { op: 'log'; text: string; level?: 'debug' | 'warn' }
  | { op: 'machine'; note: MachineNote }
  | {
      op: 'uncaught';
      source: 'timer' | 'callback' | 'promise' | 'future' | 'journey';
      error: ErrorRecord;
      /** Of one that may yet be `handled`. */
      rejection?: { id: number; task: number };
    }
  | { op: 'handled'; rejection: number }
);

/** A command or a report, for one who speaks for a single instance. */
export type WithoutInstance<Union> = Union extends unknown ? Omit<Union, 'instance'> : never;

/** Answered at once with an `Outcome`. */
export interface Query {
  instance: number;
  /** The task whose code is asking. It may be done by now. */
  task: number;
  name: string;
  args: unknown;
}

/** What a domain gives the kernel. */
export interface KernelPorts {
  /** Gives the reason if the report is refused. */
  report(report: Report): ErrorRecord | undefined;
  query(query: Query): Outcome;
  /** Runs one of the pure functions in `natives.ts`. */
  compute(text: string): string;
  wasm: WasmPort;
  base64: Base64;
}

/** The same in JSON text. A refusal is an `Outcome`. */
export interface TextPorts extends Pick<KernelPorts, 'compute' | 'wasm' | 'base64'> {
  /** It may be held for a moment, to cross together with others. */
  report(text: string): string | undefined;
  reportAtOnce(text: string): string | undefined;
  query(text: string): string;
}

export const MAX_GATHERED_REPORTS = 16;

/**
 * A call out of QuickJS costs more than a small report, so the last ones of a command are gathered, and `finish` gives
 * them as lines. With `gathersAll`, so are messages and replies that come earlier.
 */
export interface TextKernel extends Omit<Kernel, 'deliver' | 'finish'> {
  deliver(command: string, gathersAll: boolean): void;
  finish(): string | false;
}

/** What the kernel's script evaluates to. */
export interface Crossings {
  byText(ports: TextPorts): TextKernel;
  /** For a realm in the host's own engine. */
  byCopy(ports: KernelPorts): Kernel;
}

/** What the kernel gives a domain. */
export interface Kernel {
  /** Takes the function that a bundle evaluates to. */
  load(bundle: unknown): void;
  deliver(command: Command): void;
  /** To be called when all the promise jobs of that command have run. If false, run any new ones, and call again. */
  finish(): boolean;
  /** Only from within a call of the `wasm` port. */
  callImport: ImportCaller;
}
