import type { Digest } from './digest.ts';
import type { ErrorRecord } from './error-record.ts';
import type { ProtectionRecord } from './protections.ts';
import type { Compressed } from './services/compressed.ts';
import type { ChangedUrls, FreshnessOffer, PageContent, PageReading, ReadingRules } from './services/site.ts';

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

export interface MessageRequest {
  op: 'message';
  kind: string;
  arg: Serialized;
  /** `Message.SYNCHRONOUS`, `FUTURE` or `ONEWAY`. */
  type: number;
  timeout?: number;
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

export type ContextEventType =
  | 'contextStarted'
  | 'contextShutdown'
  | 'agletCreated'
  | 'agletCloned'
  | 'agletDisposed'
  | 'agletDispatched'
  | 'agletReverted'
  | 'agletArrived'
  | 'agletDeactivated'
  | 'agletActivated'
  | 'agletSuspended'
  | 'agletResumed'
  | 'agletStateChanged'
  | 'agletFailed'
  | 'showMessage';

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

/** Calls that take time. */
export interface HostCalls {
  request(args: { target: AgletRef; request: AgletRequest }): RequestResult;
  createAglet(args: { codeBase: string | null; className: string | null; init: Serialized; at?: string }): AgletRef;
  retractAglet(args: { address: string; id: string }): AgletRef;
  listAgletsAt(args: { address: string }): AgletRef[];
  snapshot(args: object): void;
  waitMessage(args: { timeout: number }): void;
  notifyMessage(args: { all: boolean }): void;
  storageGet(args: { name: string; keys: string[] }): (Serialized | null)[];
  storageList(args: { name: string; prefix: string; after: string; limit: number }): [string, Serialized][];
  storageWrite(args: { name: string; entries: [string, Serialized | null][] }): void;
  storageClear(args: { name: string }): void;
  /** What is left out stays as it is. */
  openPort(args: {
    port: string;
    senders?: string[] | 'anyone';
    collectors?: string[] | 'anyone';
    takesAglets?: boolean;
    maxCount?: number | null;
    maxSize?: number | null;
  }): void;
  closePort(args: { port: string }): void;
  post(args: PortRef & { value?: Serialized; parcel?: number }): void;
  countUndelivered(args: PortRef): number;
  collectFromPort(args: PortRef): { aglets: AgletRef[]; posts: number; problems: string[] };
  takePost(args: { port: string }): { sender: string; owner: string; value: Serialized } | null;
  compress(args: { value: Serialized }): Compressed<never>;
  decompress(args: { base64: string }): Serialized;
  service(args: { service: string; method: string; args: Serialized }): Serialized;
  siteSurvey(args: { site: string; isRoutine?: boolean }): void;
  siteAcceptOutage(args: { site: string }): boolean;
  siteChangedSince(args: { site: string; cursor: string; limit?: number }): ChangedUrls;
  siteRead(args: { site: string; urls: string[]; rules?: ReadingRules }): PageReading[];
  siteContents(args: { site: string; versions: string[] }): PageContent[];
  siteConfirm(args: { site: string; epoch: number; seq: number; exceptRemovals?: boolean }): void;
  siteNegotiate(args: { site: string; maxDelayMs: number }): FreshnessOffer;
  siteListen(args: { site: string; kind: string }): void;
  sitePack(args: { site: string; digest: Digest }): { handle: number; size: number };
}

/** The host calls that may make something of an aglet's state known to others. Posts wait for a checkpoint anyway. */
export const OUTWARD_CALLS = ['request', 'createAglet', 'retractAglet', 'listAgletsAt', 'collectFromPort', 'service'];

/** What the aglet `id` asks of itself stays with it, or makes a checkpoint of its own. */
export function isToItself(id: string, args: unknown): boolean {
  return (args as { target?: AgletRef } | null)?.target?.id === id;
}

/** Calls that the host answers at once. */
export interface HostQueries {
  getProperty(args: { key: string }): Serialized | null;
  setProperty(args: { key: string; value: Serialized | null }): void;
  listAglets(args: { id?: string }): (AgletRef & { state: AgletState })[];
  listSubscribers(args: { kind: string }): AgletRef[];
  listSites(args: object): string[];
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

/** The only way out of an aglet. A program that embeds a server has one too. */
export interface HostLink {
  call<Name extends keyof HostCalls>(
    name: Name,
    args: Parameters<HostCalls[Name]>[0],
  ): Promise<ReturnType<HostCalls[Name]>>;
  ask<Name extends keyof HostQueries>(
    name: Name,
    args: Parameters<HostQueries[Name]>[0],
  ): ReturnType<HostQueries[Name]>;
  /** In a realm: that call holds up no turn, until one uses the function that comes with its result. */
  inBackground?<Result>(makeCall: () => Result): [Result, () => void];
}
