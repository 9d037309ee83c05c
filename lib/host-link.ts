import type { ErrorRecord } from './error-record.ts';
import type { CONTEXT_EVENT_IDS } from './event-ids.ts';
import type { ProtectionRecord } from './protections.ts';

/** A value as `serialize` writes it. Hosts pass it along without reading it. */
export type Serialized = string;

/** Where an aglet was last known to be. `hop` counts its moves, so the higher of two is the newer. */
export interface AgletRef {
  id: string;
  address: string;
  home: string;
  hop: number;
}

export type AgletState = 'active' | 'inactive' | 'leaving' | 'quarantined' | 'posted';

export interface AgletFacts extends AgletRef {
  className: string;
  /** The hash of its code. */
  bundle: string;
  owner: string;
  createdAt: number;
}

export interface AgletDescription extends AgletFacts {
  state: AgletState;
  text: string;
  /** Why its host does not let it run now. */
  waiting?: string;
}

/** An object port. With an empty `address`, its name is looked up in the server's repositories. */
export interface PortRef {
  port: string;
  address: string;
}

/** Who sent a message. Without `aglet`, it was the owner's own command or program. */
export interface SenderRecord {
  owner: string;
  aglet?: AgletRef;
}

export interface MessageRequest {
  op: 'message';
  kind: string;
  arg: Serialized;
  /** `Message.SYNCHRONOUS`, `FUTURE` or `ONEWAY`. */
  type: number;
  timeout?: number;
}

/** A message in a mailbox. `serial` counts those that have come. */
export interface QueuedMessage extends Pick<MessageRequest, 'kind' | 'arg' | 'type'> {
  serial: number;
  timeStamp: number;
  sender?: SenderRecord;
}

/** All that can be asked of an aglet, near or far, by itself or by others. */
export type AgletRequest =
  | MessageRequest
  | { op: 'dispatch'; destination: string }
  | ({ op: 'post' } & PortRef)
  | { op: 'deactivate' | 'suspend'; duration: number }
  | { op: 'clone' | 'activate' | 'dispose' | 'describe' };

export interface RequestResult {
  /** Where the aglet is now. */
  ref: AgletRef;
  reply?: Serialized;
  copy?: AgletRef;
  description?: AgletDescription;
}

export type ContextEventType = keyof typeof CONTEXT_EVENT_IDS;

export interface ContextEventRecord {
  type: ContextEventType;
  /** The name of the context. */
  context: string;
  aglet?: AgletRef;
  /** The other address of a move, the status text, a line of console output, or what failed. */
  text?: string;
  /** The original of a clone. */
  parent?: AgletRef;
}

/** An aglet after an upgrade. `isChanged` is false if it had that code already. */
export interface Upgraded extends AgletRef {
  className: string;
  bundle: string;
  state: AgletState;
  isChanged: boolean;
}

/** The core's calls that take time. Each service in `services/` declares its own. */
export interface HostCalls {
  upgradeAglet(args: { id: string; codeBase: string; at?: string }): Upgraded;
  /** Only a sandbox's thread gives `isBegun`, for a message that it has delivered under a loan. */
  request(args: { target: AgletRef; request: AgletRequest; isBegun?: boolean }): RequestResult;
  createAglet(args: { codeBase: string | null; className: string | null; init: Serialized; at?: string }): AgletRef;
  retractAglet(args: { address: string; id: string }): AgletRef;
  listAgletsAt(args: { address: string }): AgletRef[];
  snapshot(args: object): void;
  waitMessage(args: { timeout: number }): void;
  /** The first queued message of these kinds whose serial is above `after`, or null after the time. It stays queued. */
  peekMessage(args: { kinds?: string[]; after: number; timeout: number }): QueuedMessage | null;
  /** If it is still queued, it reaches the realm before this returns, as part of the running turn. */
  takeMessage(args: { serial: number }): void;
  notifyMessage(args: { all: boolean }): void;
}

/** Calls that the host answers at once. */
export interface HostQueries {
  getProperty(args: { key: string }): Serialized | null;
  setProperty(args: { key: string; value: Serialized | null }): void;
  listAglets(args: { id?: string }): (AgletRef & { state: AgletState })[];
  listSubscribers(args: { kind: string }): AgletRef[];
  listenToContext(args: { listening: boolean }): void;
  setText(args: { text: string }): void;
  setSubscribed(args: { kind: string | null; subscribed: boolean }): boolean;
  setPriority(args: { kind: string; priority: number }): void;
  setProtections(args: { protections: ProtectionRecord[] }): void;
  getProtections(args: object): ProtectionRecord[];
  /** With neither `delay` nor `cron`, it cancels. */
  setAlarm(args: { kind: string; delay?: number; cron?: string }): void;
  /** From the kernel: the aglet's fields have changed. Throws if the host has no room for them. */
  keepState(args: { state: Serialized; endsTurn: boolean }): void;
  /** From the kernel: the fields are back at what was last kept, or else only a new instance can bring them back. */
  undoChanges(args: { isRestored: boolean }): void;
  exitMonitor(args: object): void;
  closeMailbox(args: object): void;
}

/** How a handler answers the message that it was given. */
export type Answer =
  { reply: Serialized } | { exception: ErrorRecord } | { delegate: AgletRef; kind: string; arg: Serialized };

export type ArgsOf<Call> = Call extends (args: infer Args) => unknown ? Args : never;
export type ResultOf<Call> = Call extends (args: never) => infer Result ? Result : never;

/** Turns a call's result into what the caller gets, and hears of its failure first. */
export interface Reading<Result, Value> {
  value(result: Result): Value;
  failed(error: unknown): void;
}

/** The only way out of an aglet. A program that embeds a server has one too. */
export interface HostLink<Calls = HostCalls, Queries = HostQueries> {
  call<Name extends keyof Calls>(name: Name, args: ArgsOf<Calls[Name]>): Promise<ResultOf<Calls[Name]>>;
  ask<Name extends keyof Queries>(name: Name, args: ArgsOf<Queries[Name]>): ResultOf<Queries[Name]>;
  /** In a realm, where each further promise has to be tracked: `call`, with its reading in the same one. */
  callAndRead?<Name extends keyof Calls, Value>(
    name: Name,
    args: ArgsOf<Calls[Name]>,
    reading: Reading<ResultOf<Calls[Name]>, Value>,
  ): Promise<Value>;
  /** In a realm: that call holds up no turn, until one uses the function that comes with its result. */
  inBackground?<Result>(makeCall: () => Result): [Result, () => void];
}

/** The same link, typed for the calls of one service. A host that lacks the service rejects them. */
export function serviceLink<Calls, Queries = object>(link: HostLink): HostLink<Calls, Queries> {
  return link as never;
}
