import { Passport } from '../../../../atp/identity/passport.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { LimitExceededException } from '../../../../lib/exceptions.ts';
import type { PortRef } from '../../../../lib/host-link.ts';
import { Waiters } from '../../../common/time/waiters.ts';
import { megabytes, retryDelays } from '../../core/limits.ts';
import type { Effect } from '../../core/resident/staged-writes.ts';
import { principalOf } from '../../core/rules.ts';
import type { PostContent, PostQueue, QueuedPost } from '../../store/tables/outbox-table.ts';
import type { Backlog } from '../../store/tables/table.ts';
import { manifestSize } from '../audit/notes.ts';
import type { Needs } from '../needs.ts';
import type { Delivery, Patience } from './delivery.ts';
import { MAX_FOLLOWERS } from './methods.ts';
import type { NameResolver } from './name-resolver.ts';
import { canonicalRef, describeRef, OPERATOR_ID, queueKey } from './port-ref.ts';
import type { SharedPorts } from './shared-ports.ts';

/** When more of one owner's queues than this are held up, they share the rate of retries that this many would have. */
const QUEUES_AT_FULL_RATE = 20;

interface Parts
  extends Needs<'identity' | 'store' | 'clock' | 'limits' | 'places' | 'events' | 'admission' | 'reach' | 'holds'> {
  delivery: Delivery;
  names: NameResolver;
  shared: SharedPorts;
}

/** The sending end of posts and posted aglets. Each is offered to its port, in order; none is ever dropped. */
export class Outbox {
  readonly #parts: Parts;
  readonly #pauses: Waiters;
  /** The queues being worked on, each with what holds it up. */
  readonly #busy = new Map<string, { problem: string }>();
  /** For each owner, its queues whose last offer failed. */
  readonly #heldUp = new Map<string, Set<string>>();
  /** For each owner, the posts that wait for a checkpoint. */
  readonly #staged = new Map<string, Backlog>();
  #isStopped = false;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#pauses = new Waiters(parts.clock);
  }

  /** The queue for something of that size. Throws if the aglet may not post it. */
  admit(passport: Passport, ref: PortRef, more: number, { isValue = false } = {}): PostQueue {
    const { store, limits, admission, reach } = this.#parts;
    const queue = { ...canonicalRef(ref), owner: passport.owner };
    admission.checkMayPost(passport, queue.port);
    if (!queue.address) this.#parts.names.checkCanFind(queue.port);
    // A value for a shared port goes only to its owner's own servers, which are as good as its home.
    else if (!(isValue && this.#parts.shared.addressesFor(queue))) reach.check(principalOf(passport), queue.address);
    const [stored, staged] = [store.outbox.backlogOf(queue.owner), this.#stagedBy(queue.owner)];
    const [count, size] = [stored.count + staged.count, stored.size + staged.size];
    if (count >= limits.backlogCount || size + more > limits.backlogSize) {
      throw new LimitExceededException(
        `${count} posts (${megabytes(size)}) of this owner are waiting to be delivered. \`aglets outbox\` says why.`,
      );
    }
    return queue;
  }

  /** The effect that puts a post in the outbox. It holds its room from now on. Throws if the aglet may not post it. */
  prepare(passport: Passport, ref: PortRef, content: PostContent): Required<Effect> {
    const { store, holds } = this.#parts;
    const queue = this.admit(passport, ref, content.body.length, { isValue: true });
    const staged = this.#stagedBy(queue.owner);
    const reserve = (posts: number): void => {
      staged.count += posts;
      staged.size += posts * content.body.length;
    };
    reserve(1);
    return {
      size: content.body.length + manifestSize(content.manifest),
      apply: () => {
        const hold = holds.onNewPost(passport, content.manifest);
        store.outbox.add({ ...queue, ...content, passport: String(passport), hold });
      },
      committed: () => {
        reserve(-1);
        this.send(queue);
      },
      discarded: () => reserve(-1),
      isRetried: false,
    };
  }

  /** A post of the operator's own. Resolves once it is in the outbox. */
  async postValue(ref: PortRef, content: PostContent): Promise<void> {
    const { identity, places, store } = this.#parts;
    const bearer = { id: OPERATOR_ID, className: 'Operator', home: places.urlOf(''), createdAt: 0 };
    const passport = Passport.issue(identity, { ...bearer, bundle: 'none', rights: { sites: [], ports: [ref.port] } });
    const effect = this.prepare(passport, ref, content);
    await store.commit(effect.apply).catch((error: unknown) => {
      effect.discarded();
      throw error;
    });
    effect.committed();
  }

  countWaiting(owner: string, ref: PortRef): number {
    return this.#parts.store.outbox.countOn({ ...canonicalRef(ref), owner });
  }

  /** Why the queue's first post is still here, if it has been offered. */
  problemOn(queue: PostQueue): string | undefined {
    return this.#busy.get(queueKey(queue))?.problem || undefined;
  }

  /** Offer what waits in that queue, now. */
  send({ owner, address, port }: PostQueue): void {
    const queue = { owner, address, port };
    if (this.#busy.has(queueKey(queue))) this.#pauses.wake(queueKey(queue));
    else void this.#drain(queue);
  }

  start(): void {
    for (const queue of this.#parts.store.outbox.queues()) this.send(queue);
  }

  stop(): void {
    this.#isStopped = true;
  }

  #stagedBy(owner: string): Backlog {
    const staged = this.#staged.get(owner) ?? { count: 0, size: 0 };
    this.#staged.set(owner, staged);
    return staged;
  }

  async #drain(queue: PostQueue): Promise<void> {
    const { store, limits, events } = this.#parts;
    const state = { problem: '' };
    this.#busy.set(queueKey(queue), state);
    const heldUp = this.#heldUp.get(queue.owner) ?? new Set();
    this.#heldUp.set(queue.owner, heldUp);
    const patience: Patience = {};
    let delays = retryDelays(limits);
    let delivered = 0;
    while (!this.#isStopped) {
      try {
        const post = store.outbox.first(queue);
        if (!post) break;
        // Twice as many as last time, so that little is sent in vain to a port that is full, or takes no followers.
        delivered = await this.#advance(post, Math.min(2 * delivered - 1, MAX_FOLLOWERS.count), patience);
        if (delivered > 0 && state.problem) events.log(`Posts reach ${describeRef(queue)} again.`);
        [delays, state.problem] = [retryDelays(limits), ''];
        heldUp.delete(queueKey(queue));
      } catch (error) {
        if (this.#isStopped) break;
        delivered = 0;
        if (state.problem !== messageOf(error))
          events.log(`Posts to ${describeRef(queue)} wait here. ${messageOf(error)}`, 'warn');
        state.problem = messageOf(error);
        const crowding = Math.max(heldUp.add(queueKey(queue)).size / QUEUES_AT_FULL_RATE, 1);
        await this.#pauses.wait(queueKey(queue), delays.next().value * crowding);
      }
    }
    heldUp.delete(queueKey(queue));
    this.#busy.delete(queueKey(queue));
  }

  /** One step for the first post of a queue, with at most `count` followers. Gives how many the port has taken. */
  async #advance(post: QueuedPost, count: number, patience: Patience): Promise<number> {
    const { store, holds, delivery } = this.#parts;
    const remove = (posts: QueuedPost[]): Promise<void> =>
      store.commit(() => {
        for (const { seq } of posts) store.outbox.remove(seq);
      });
    if (holds.reasonToHold(post)) {
      await store.commit(() => holds.letsPass(post.seq));
      return 0;
    }
    // Once a later post has passed a held one, the port can no longer say whether it has that.
    const doubtful = store.outbox.heldInDoubt(post);
    if (doubtful) {
      if (await delivery.recall(doubtful)) await remove([doubtful]);
      return 0;
    }
    // A port that is known by name may move, so each of its posts is tied to a store by itself.
    const followers = post.address && !post.aglet ? store.outbox.following(post, { ...MAX_FOLLOWERS, count }) : [];
    const outcome = await delivery.deliver(post, followers, patience);
    if (typeof outcome !== 'number') {
      await this.#setAside(post, outcome.refusal);
      return 0;
    }
    await remove([post, ...followers].slice(0, outcome));
    return outcome;
  }

  async #setAside(post: QueuedPost, refusal: string): Promise<void> {
    const { store, events } = this.#parts;
    await store.commit(() => store.outbox.setAside(post.seq, refusal));
    const what = post.aglet ? `The aglet ${post.aglet}, posted` : 'A post';
    events.log(`${what} to ${describeRef(post)} is set aside; see \`aglets outbox\`. ${refusal}`, 'warn');
  }
}
