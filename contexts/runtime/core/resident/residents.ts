import { NotHandledException } from '../../../../lib/exceptions.ts';
import type { AgletRef, AgletState } from '../../../../lib/host-link.ts';
import type { AgletRow, AgletSummary, Checkpoint } from '../../store/tables/aglet-table.ts';
import { Interrupted, Moved } from '../failures.ts';
import { Resident, type ResidentParts } from './resident.ts';
import { readCheckpoint, type Saved, type Snapshot } from './snapshot.ts';

export interface Listing extends AgletRef {
  context: string;
  className: string;
  owner: string;
  state: AgletState;
  text: string;
}

/** The aglets in this server's custody. An inactive one is in memory only while something is being asked of it. */
export class Residents {
  readonly #parts: ResidentParts;
  readonly #loaded = new Map<string, { resident: Resident; users: number; started: Promise<Error | undefined> }>();

  constructor(parts: ResidentParts) {
    this.#parts = parts;
  }

  /** Only if it is in memory. */
  peek(id: string): Resident | undefined {
    return this.#loaded.get(id)?.resident;
  }

  inMemory(): Resident[] {
    return Array.from(this.#loaded.values(), ({ resident }) => resident);
  }

  /**
   * Bring an aglet that the store has as here or leaving into memory, and start it if it is active.
   * `cargo` is the snapshot with which it has just arrived.
   */
  load(id: string, cargo?: Snapshot): Resident | undefined {
    const known = this.peek(id);
    if (known) return known;
    const row = this.#parts.store.aglets.custodyOf(id);
    if (row?.status !== 'here' && row?.status !== 'leaving') return undefined;
    const saved: Saved = cargo
      ? { snapshot: cargo, owed: 'onArrival', subscriptions: [] }
      : readCheckpoint(this.#parts.store.aglets.checkpointOf(id));
    const resident = new Resident(this.#parts, row, saved);
    const isDue = row.status === 'here' && row.activity === 'active';
    this.#loaded.set(id, {
      resident,
      users: 0,
      started: isDue ? resident.start(cargo && saved) : Promise.resolve(undefined),
    });
    return resident;
  }

  /** A copy of an aglet that is here, for a trial to change. It is never started, and its alarms never ring. */
  standInFor(id: string, checkpoint: Checkpoint): Resident {
    return new Resident(
      { ...this.#parts, ring: () => {} },
      this.#parts.store.aglets.get(id) as AgletRow,
      readCheckpoint(checkpoint),
    );
  }

  /** Resolves when an aglet that `load` started has its instance, or with the reason why it has none. */
  async started(id: string): Promise<Error | undefined> {
    return this.#loaded.get(id)?.started;
  }

  /** Keep it in memory while `work` runs. */
  async using<Result>(resident: Resident, work: () => Promise<Result>): Promise<Result> {
    const entry = this.#loaded.get(resident.id);
    if (entry?.resident !== resident) return work();
    entry.users++;
    try {
      return await work();
    } finally {
      const isStored = resident.activity === 'inactive' || resident.activity === 'posted';
      const isIdle = --entry.users === 0 && isStored && resident.custody === 'here';
      if (isIdle) this.#forget(resident);
    }
  }

  /** The store has it as moved. Whatever waits for it follows. */
  release(resident: Resident, now: AgletRef, byTurn?: number): void {
    this.#forget(resident);
    this.#end(resident, new Interrupted('The aglet has moved.', { byTurn, movedTo: now }), new Moved(now));
  }

  /** The store has it as disposed of. */
  close(resident: Resident, reason: Error, byTurn?: number): void {
    this.#forget(resident);
    this.retire(resident, reason, byTurn);
  }

  /** It runs no more. For a stopping server it stays in memory, so that nothing loads and starts it again. */
  retire(resident: Resident, reason: Error, byTurn?: number): void {
    resident.mailbox.cancelMessages(new NotHandledException(reason.message));
    this.#end(resident, new Interrupted(reason.message, { byTurn }), reason);
  }

  list(): Listing[] {
    return this.#parts.store.aglets.present().map((row) => this.#listing(row));
  }

  find(id: string): Listing | undefined {
    const row = this.#parts.store.aglets.get(id);
    return row && (row.status === 'here' || row.status === 'leaving') ? this.#listing(row) : undefined;
  }

  subscribers(context: string, kind: string): AgletRef[] {
    const active = this.inMemory().filter((each) => each.context === context && each.traits.subscriptions.has(kind));
    const stored = this.#parts.store.aglets.inactiveSubscribers(context, kind).filter(({ id }) => !this.peek(id));
    return [...active.map(({ ref }) => ref), ...stored.map((row) => this.#listing(row))];
  }

  #listing({ id, context, home, hop, className, owner, status, activity }: AgletSummary): Listing {
    const resident = this.peek(id);
    const state = status === 'leaving' ? status : resident?.state === 'inactive' ? 'inactive' : activity;
    const address = this.#parts.places.urlOf(context);
    return { id, address, home, hop, context, className, owner, state, text: resident?.text ?? '' };
  }

  #end(resident: Resident, why: Interrupted, forLaterRequests: Error): void {
    if (resident.custody === 'released') return;
    resident.custody = 'released';
    resident.mailbox.close(forLaterRequests);
    resident.drop(why);
  }

  #forget(resident: Resident): void {
    if (this.peek(resident.id) === resident) this.#loaded.delete(resident.id);
  }
}
