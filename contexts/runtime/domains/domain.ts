import type { Bundle } from '../bundler/bundle.ts';
import type { Command, Outcome } from './protocol.ts';

export type DomainName = 'sandbox' | 'trusted';

/** Runs aglets' code. Only plain data crosses its boundary, as a copy: see `protocol.ts`. */
export interface ProtectionDomain {
  openRealm(owner: string, bundle: Bundle, host: RealmHost, terms?: Terms): Realm;
  /** The bytes that an owner's realms take, if the domain can tell. */
  memoryOf?(owner: string): number;
  /** Resolves once the commands delivered so far have run, and their hosts have heard all that came of them. */
  whenIdle(): Promise<void>;
  close(): Promise<void>;
}

/** What an owner has here. Only a sandbox can hold it to that. */
export interface Terms {
  memoryBytes: number;
  allowance: Allowance;
}

/** An owner's computing time. */
export interface Allowance {
  /** While true, no command of that owner's may begin. */
  readonly isPaused: boolean;
  charge(ms: number): void;
  /** Hears when `isPaused` changes. Returns how to stop listening. */
  listen(onChange: () => void): () => void;
}

/** One set of globals, shared by the aglets that have the same owner and code. */
export interface Realm {
  /** The same for realms that run on one thread apart from the host's, between which a `Loan` can carry messages. */
  readonly thread?: Thread;
  /** An instance's commands run in order, each with all the promise jobs that it causes, and never during this call. */
  deliver(command: Command): void;
  close(): void;
}

export interface Thread {
  endLoan(): void;
}

/** What a realm says is unchecked, and may be anything. */
export interface RealmHost {
  receive(report: unknown): void;
  answer(query: unknown): Outcome;
  /** The domain stopped this instance for passing a limit. The realm goes on. */
  stopped(instance: number, reason: string): void;
  /** The realm is gone with all its instances, most of them through no fault of their own. */
  lost(isCulprit: (instance: number) => boolean, reason: string): void;
}
