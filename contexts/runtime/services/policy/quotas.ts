import type { Passport } from '../../../../atp/identity/passport.ts';
import { LimitExceededException, SecurityException } from '../../../../lib/exceptions.ts';
import { DAY_MS } from '../../../../lib/time-units.ts';
import { counted, formatSize } from '../../../common/figures.ts';
import type { Needs } from '../../core/needs.ts';
import type { QuotaRules } from '../../core/rules.ts';
import { type SparseLog, sparseLog } from '../../core/sparse-log.ts';
import { SMALL_STATE } from '../../domains/protocol.ts';
import type { Holdings } from '../../store/tables/aglet-table.ts';
import type { Notes } from '../../store/tables/notes.ts';
import { CpuBudget } from './cpu-budget.ts';
import type { Policies } from './policies.ts';
import type { Measure, OwnerUsage } from './public-types.ts';

/** A crash forgets at most this much of what an owner has sent. */
const UNSAVED_BYTES = 2 ** 20;

interface Traffic {
  day: number;
  bytes: number;
}

interface Parts extends Needs<'store' | 'clock' | 'places' | 'limits' | 'events'> {
  policies: Policies;
  memoryOf(owner: string): number;
}

/** Counts what each owner uses, and refuses what would pass its policy. */
export class Quotas implements QuotaRules {
  readonly #parts: Parts;
  readonly #budgets = new Map<string, CpuBudget>();
  readonly #traffic = new Map<string, Traffic & { unsaved: number }>();
  readonly #warnSparsely: SparseLog;
  readonly #savedTraffic: Notes<Traffic>;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#warnSparsely = sparseLog(parts);
    this.#savedTraffic = parts.store.notes('bytes sent');
  }

  cpuOf(owner: string): CpuBudget {
    const { cpu } = this.#parts.policies.recent(owner);
    const budget = this.#budgets.get(owner) ?? new CpuBudget(this.#parts.clock, cpu);
    this.#budgets.set(owner, budget);
    budget.setShare(cpu);
    return budget;
  }

  /** For an aglet that is about to be stored here, with a state of that size. Call it inside that commit. */
  checkRoom({ id, owner, family }: Passport, size: number): void {
    const { store, policies } = this.#parts;
    if (store.trust.fateOf(owner))
      throw new SecurityException(`${policies.holdOn(owner) ?? 'Its owner is not trusted'}.`);
    const held = store.aglets.holdingsOf(owner);
    const { aglets, clones } = policies.recent(owner);
    // One that comes back before its departure is settled has its place still.
    const isNew = (): boolean => store.aglets.custodyOf(id)?.status !== 'leaving';
    if (held.aglets >= aglets && isNew())
      throw this.#refusal(owner, `have ${counted(aglets, 'aglet')}`, 'aglets', 'Dispose of some');
    if (id !== family && held.clones >= clones && isNew())
      throw this.#refusal(owner, `have ${counted(clones, 'clone')}`, 'clones', 'Dispose of some');
    if (policies.isVisitor(owner)) this.#checkStorage(owner, size, held, isNew);
  }

  checkStorage(owner: string, growth: number): void {
    this.#checkStorage(owner, growth);
  }

  #checkStorage(owner: string, growth: number, held?: Holdings, counts = (): boolean => true): void {
    const { store, policies } = this.#parts;
    const { storage } = policies.recent(owner);
    const { needed, kept } = this.#storedBy(owner, held);
    const room = storage - needed - growth;
    if (kept <= room || !counts()) return;
    if (room < 0) throw this.#refusal(owner, `store ${formatSize(storage)}`, 'storage', 'Delete some');
    // The states of aglets that have left only save traffic, so they give way. If the disk refuses, the next check tries again.
    store.commit(() => store.states.trim(owner, room)).catch(() => {});
  }

  /**
   * States may pass the quota by one state's worth, or an aglet at its limit could not commit the post that says so.
   * Gives the growth that counts. `unsaved` gives that of the owner's other states, which the store does not have yet.
   */
  checkState({ id, owner }: Passport, size: number, unsaved: () => number): number {
    const { store, limits, policies } = this.#parts;
    if (size <= SMALL_STATE || !policies.isVisitor(owner)) return 0;
    const growth = size - store.aglets.stateSizeOf(id);
    if (growth > 0) this.checkStorage(owner, growth + unsaved() - limits.stateSize);
    return growth;
  }

  checkMaySend(owner: string): void {
    const { bytesPerDay } = this.#parts.policies.recent(owner);
    if (this.#trafficOf(owner).bytes < bytesPerDay) return;
    throw this.#refusal(owner, `send ${formatSize(bytesPerDay)} a day`, 'bytes-per-day', 'Wait until 00:00 UTC');
  }

  /** What begins within the quota is sent whole, so that nothing is too large ever to go. */
  send(owner: string, bytes: number): void {
    this.checkMaySend(owner);
    this.noteSent(owner, bytes);
  }

  noteSent(owner: string, bytes: number): void {
    const traffic = this.#trafficOf(owner);
    traffic.bytes += bytes;
    traffic.unsaved += bytes;
    if (traffic.unsaved >= UNSAVED_BYTES) void this.save();
  }

  /** If the disk is full, the count goes on in memory. */
  async save(): Promise<void> {
    const changed = [...this.#traffic].filter(([, { unsaved }]) => unsaved > 0);
    for (const [, traffic] of changed) traffic.unsaved = 0;
    await Promise.allSettled(changed.map(([owner, { day, bytes }]) => this.#savedTraffic.set(owner, { day, bytes })));
  }

  /** Of every owner that is admitted, or has aglets or held posts here. */
  usage(): OwnerUsage[] {
    const { store, policies, memoryOf } = this.#parts;
    const withHeldPosts = store.outbox.owners().filter((owner) => store.outbox.countHeld(owner) > 0);
    const owners = new Set([...store.trust.all().map(({ key }) => key), ...store.aglets.owners(), ...withHeldPosts]);
    const measure = (used: number, quota: number): Measure => ({ used, quota: Number.isFinite(quota) ? quota : null });
    return Array.from(owners, (owner) => {
      const policy = policies.of(owner);
      const held = store.aglets.holdingsOf(owner);
      const cpu = this.cpuOf(owner);
      const { needed, kept } = this.#storedBy(owner);
      return {
        owner,
        waiting: policies.holdOn(owner),
        reads: { sites: policy.sites, paths: policy.paths, excludePaths: policy.excludePaths },
        heldPosts: store.outbox.countHeld(owner),
        cpuSeconds: cpu.totalMs / 1000,
        cpu: measure(cpu.recentShare, policy.cpu),
        memory: measure(memoryOf(owner), policy.memory),
        storage: measure(needed + kept, policy.storage),
        aglets: measure(held.aglets, policy.aglets),
        clones: measure(held.clones, policy.clones),
        bytes: measure(this.#trafficOf(owner).bytes, policy.bytesPerDay),
      };
    });
  }

  #storedBy(owner: string, held?: Holdings): { needed: number; kept: number } {
    const { store, policies } = this.#parts;
    const stored = store.storage.sizeOf(owner);
    if (!policies.isVisitor(owner)) return { needed: stored, kept: 0 };
    const { size, kept } = held ?? store.aglets.holdingsOf(owner);
    return { needed: stored + size + store.ports.sizeHeldBy(owner), kept };
  }

  #trafficOf(owner: string): Traffic & { unsaved: number } {
    const day = Math.floor(this.#parts.clock.now() / DAY_MS);
    let traffic = this.#traffic.get(owner);
    if (traffic?.day !== day) {
      const saved = this.#savedTraffic.get(owner);
      traffic = { day, bytes: saved?.day === day ? saved.bytes : 0, unsaved: 0 };
      this.#traffic.set(owner, traffic);
    }
    return traffic;
  }

  #refusal(owner: string, allowance: string, flag: string, remedy: string): Error {
    const news = `The owner ${owner} has reached its quota: it may ${allowance}. \`aglets trust --${flag}\` changes that.`;
    this.#warnSparsely(`${flag} ${owner}`, news, { owner, quota: flag });
    return new LimitExceededException(
      `This owner may ${allowance} at ${this.#parts.places.urlOf('')}. ` +
        `${remedy}, or ask its operator for more (aglets trust --${flag}).`,
    );
  }
}
