import { IllegalStateException, LimitExceededException, SecurityException } from '../../../../lib/exceptions.ts';
import type { Effect } from '../../core/resident/staged-writes.ts';
import type { Principal } from '../../core/rules.ts';
import { checked, name as nameSchema } from '../../core/schemas.ts';
import type { Allowed, PortAccess, PortEntry, PortRecord, StoredPost } from '../../store/tables/port-table.ts';
import type { Needs } from '../needs.ts';
import { type PortChanges, portChanges } from './methods.ts';
import { isPortForServer } from './port-ref.ts';

export interface PortListing extends PortRecord {
  posts: number;
  aglets: number;
  size: number;
  maxCount: number;
  maxSize: number;
}

export type PortOptions = Omit<PortChanges, 'senders'> & { state?: 'open' | 'arriving' };

const NEW_PORT: PortAccess = { senders: [], collectors: [], takesAglets: true };

type Parts = Needs<'identity' | 'store' | 'limits' | 'places'>;

/** The object ports on this server: opening and closing them, and taking their posts here. */
export class Ports {
  readonly #parts: Parts;
  readonly #postsOnly = new Set<string>();
  readonly #watchers = new Map<string, Set<() => void>>();
  readonly #changes = new Map<string, number>();
  /** Posts that somebody has taken, but whose removal is not committed yet. */
  readonly #taken = new Set<number>();
  /** For each port that the server itself reads: whose post it took last. */
  readonly #lastSenders = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** For a port that the server itself reads: aglets would lie in it for ever, so no opening lets them in. */
  keepForPosts(name: string): void {
    this.#postsOnly.add(name);
  }

  /** Make the port, or open it again. It keeps the settings that are not given. */
  async open(opener: Principal, name: string, senders?: Allowed, options: PortOptions = {}): Promise<void> {
    const { store, limits, identity } = this.#parts;
    const { state = 'open' } = options;
    const changes = checked(portChanges, { ...options, senders }, 'The port');
    checked(nameSchema, name, "The port's name");
    const hasRoom = (): boolean => opener.isOperator || store.ports.countOwnedBy(opener.owner) < limits.portCount;
    if (isPortForServer(name) && (opener.passport || opener.owner !== identity.owner)) {
      throw new SecurityException(`The name "${name}" is kept for the server with that id. Choose another.`);
    }
    await store.commit(() => {
      if (opener.isOperator) this.#reclaim(name);
      this.#checkMayManage(opener, name);
      if (!store.ports.get(name) && !hasRoom()) {
        store.ports.forgetClosed(opener.owner);
        if (!hasRoom()) throw new LimitExceededException(`An owner may have ${limits.portCount} ports on a server.`);
      }
      const access = changed(store.ports.get(name) ?? NEW_PORT, changes);
      if (this.#postsOnly.has(name)) access.takesAglets = false;
      store.ports.put({ ...access, name, owner: opener.owner, state });
    });
  }

  /** It takes no more posts. What is in it can still be taken and collected. The operator may close any port. */
  async close(by: Principal, name: string, state: 'closed' | 'moved' = 'closed'): Promise<void> {
    const { store } = this.#parts;
    await store.commit(() => {
      if (!by.isOperator) this.#checkMayManage(by, name);
      store.ports.put({ ...this.get(name), state });
    });
  }

  get(name: string): PortRecord {
    const { store, places } = this.#parts;
    const port = store.ports.get(name);
    if (!port) throw new IllegalStateException(`There is no port "${name}" at ${places.urlOf('')}. Open it first.`);
    return port;
  }

  list(): PortListing[] {
    const { ports } = this.#parts.store;
    return ports.all().map((port) => {
      const { count, size } = ports.backlogOf(port.name);
      const aglets = ports.countAglets(port.name);
      return { ...port, ...this.boundsOf(port), posts: count - aglets, aglets, size };
    });
  }

  contents(name: string): PortEntry[] {
    return this.#parts.store.ports.entries(this.get(name).name, 0, Number.MAX_SAFE_INTEGER);
  }

  boundsOf({ maxCount = Infinity, maxSize = Infinity }: PortAccess): { maxCount: number; maxSize: number } {
    const { backlogCount, backlogSize } = this.#parts.limits;
    return { maxCount: Math.min(maxCount, backlogCount), maxSize: Math.min(maxSize, backlogSize) };
  }

  /** Call `notify` whenever a post or an aglet comes, and now if posts are waiting. Returns how to stop. */
  watch(name: string, notify: () => void): () => void {
    const stop = this.onChange(name, notify);
    if (this.hasPosts(name) || this.#parts.store.ports.countAglets(name) > 0) notify();
    return stop;
  }

  onChange(name: string, notify: () => void): () => void {
    const watchers = this.#watchers.get(name) ?? new Set();
    this.#watchers.set(name, watchers.add(notify));
    return () => void watchers.delete(notify);
  }

  /** Differs whenever something has come since it was last read. */
  changesOf(name: string): number {
    return this.#changes.get(name) ?? 0;
  }

  /** Something in the port is newly there to be had. */
  announce(name: string): void {
    this.#changes.set(name, this.changesOf(name) + 1);
    for (const notify of this.#watchers.get(name) ?? []) notify();
  }

  /** The oldest post that nobody has taken. It leaves the port when `removal` is committed, and else comes back. */
  take(
    taker: Principal,
    name: string,
    id = this.nextFree(name),
  ): { post: StoredPost; removal: Required<Effect> } | undefined {
    const { ports } = this.#parts.store;
    this.#checkMayManage(taker, this.get(name).name);
    if (id === undefined) return undefined;

    const post = ports.read(id);
    this.#taken.add(post.id);
    const removal = {
      size: 0,
      apply: () => ports.remove(post.id),
      committed: () => void this.#taken.delete(post.id),
      discarded: () => {
        this.#taken.delete(post.id);
        this.announce(name);
      },
      isRetried: true,
    };
    return { post, removal };
  }

  /**
   * For the server's own code: a post leaves the port once `use` has succeeded with it. That is the oldest, or with
   * `inTurn` the next sender's oldest, so that none has to wait behind all of another's. Where a post does no harm
   * twice, its removal `mayBeLost`.
   */
  async consume<Result>(
    taker: Principal,
    name: string,
    use: (post: StoredPost) => Promise<Result>,
    { inTurn = false, mayBeLost = false } = {},
  ): Promise<Result | undefined> {
    const taken = this.take(taker, name, inTurn ? this.#nextInTurn(name) : undefined);
    if (!taken) return undefined;
    if (inTurn) this.#lastSenders.set(name, taken.post.sender);
    try {
      const result = await use(taken.post);
      await this.#parts.store.commit(taken.removal.apply, { mayBeLost });
      taken.removal.committed();
      return result;
    } catch (error) {
      taken.removal.discarded();
      throw error;
    }
  }

  /** The id of the oldest post that is neither being taken nor promised to a collector. */
  nextFree(name: string, after = 0): number | undefined {
    const { ports } = this.#parts.store;
    let id = ports.nextId(name, after);
    while (id !== undefined && this.#taken.has(id)) id = ports.nextId(name, id);
    return id;
  }

  hasPosts(name: string): boolean {
    return this.#parts.store.ports.nextId(name) !== undefined;
  }

  #nextInTurn(name: string): number | undefined {
    const { ports } = this.#parts.store;
    const id = ports.nextSendersId(name, this.#lastSenders.get(name) ?? '') ?? ports.nextSendersId(name, '');
    return id === undefined || this.#taken.has(id) ? undefined : id;
  }

  /** Or a visitor, even one that is long gone, could keep a name from the operator for good. */
  #reclaim(name: string): void {
    const { store, identity } = this.#parts;
    const port = store.ports.get(name);
    if (!port || port.owner === identity.owner) return;
    if (port.state !== 'open' && store.ports.backlogOf(name).count === 0) store.ports.forget(name);
    else {
      throw new SecurityException(
        `The port "${name}" belongs to another owner. To take its name, close it and discard what waits in it.`,
      );
    }
  }

  #checkMayManage(principal: Principal, name: string): void {
    checkMayRead(principal);
    if ((this.#parts.store.ports.get(name)?.owner ?? principal.owner) !== principal.owner) {
      throw new SecurityException(`The port "${name}" belongs to another owner.`);
    }
  }
}

function changed(former: PortAccess, changes: PortChanges): PortAccess {
  const { senders = former.senders, collectors = former.collectors, takesAglets = former.takesAglets } = changes;
  const { maxCount = former.maxCount, maxSize = former.maxSize } = changes;
  return { senders, collectors, takesAglets, maxCount: maxCount ?? undefined, maxSize: maxSize ?? undefined };
}

/** A passport that names its ports lets the aglet post to them, not read them. */
export function checkMayRead({ passport }: Principal): void {
  if (passport && passport.rights.ports !== 'all') {
    throw new SecurityException(`The passport of the aglet ${passport.id} lets it post, but not open or take.`);
  }
}

export function allows(port: PortRecord, who: 'senders' | 'collectors', key: string): boolean {
  return port.owner === key || port[who] === 'anyone' || port[who].includes(key);
}
