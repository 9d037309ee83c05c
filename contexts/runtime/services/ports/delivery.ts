import { AtpError } from '../../../../atp/error.ts';
import { Passport } from '../../../../atp/identity/passport.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { AgletException, TransferInDoubtException } from '../../../../lib/exceptions.ts';
import { type ReachedServer, storeNameOf } from '../../core/network/peers.ts';
import { ShownPassports } from '../../core/network/shown-passports.ts';
import { type NamedPassport, Unknown } from '../../core/network/wire.ts';
import type { Offer } from '../../store/tables/mark-table.ts';
import { mayHaveArrived, type PostContent, type QueuedPost } from '../../store/tables/outbox-table.ts';
import { bearerOf, describeManifest } from '../audit/notes.ts';
import type { Needs } from '../needs.ts';
import type { Failover } from './failover.ts';
import { type Inbox, streamOf } from './inbox.ts';
import { askPort, MAX_REASON_LENGTH, type PortRequest, postTimeout } from './methods.ts';
import type { NameResolver } from './name-resolver.ts';
import type { PostedAglets } from './posted-aglets.ts';
import { isRefusal, isSilence } from './refusals.ts';

/** Since when a queue's port has turned down every offer for a reason that may pass. */
export interface Patience {
  refusedSince?: number;
}

/** How many of the posts the port has now: none if the first was held or discarded meanwhile. A `refusal` is final. */
export type Outcome = number | { refusal: string };

type PostFields = Omit<PortRequest<'WITHDRAW'>, 'owner' | 'passport' | 'address' | 'port'>;

interface Parts extends Needs<'store' | 'peers' | 'clock' | 'limits' | 'policies' | 'quotas' | 'holds' | 'audit'> {
  inbox: Inbox;
  names: NameResolver;
  postedAglets: PostedAglets;
  failover: Failover;
}

/** One offer of a post or an aglet to its port, and what follows from the answer. */
export class Delivery {
  readonly #parts: Parts;
  readonly #shown = new ShownPassports();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Rejects if it should be offered again. The `followers` go along, which spares each a round trip and two commits. */
  async deliver(post: QueuedPost, followers: QueuedPost[], patience: Patience): Promise<Outcome> {
    const { quotas, names, postedAglets, failover } = this.#parts;
    const passport = Passport.verify(post.passport);
    const sharer = post.aglet ? undefined : await failover.choose(post);
    const server = sharer ?? (await this.#locate(post, passport));
    if (server.link) quotas.checkMaySend(post.owner);
    if (!post.address && !post.aglet && (await this.#turnTo(server, post))) return 1;
    const count = await this.#signOut(server.link ? [post, ...followers] : [post], server);
    if (count === 0) return 0;
    try {
      const offer = post.aglet
        ? postedAglets.sendOn(post, server).then(() => 1)
        : this.#offer(server, post, followers.slice(0, count - 1));
      if (sharer) await failover.watch(post, sharer, offer);
      const delivered = await offer;
      patience.refusedSince = undefined;
      return delivered;
    } catch (error) {
      const isFinal = this.#isFinal(error, post, patience);
      const reason = messageOf(error).slice(0, MAX_REASON_LENGTH);
      if (!post.address) names.doubt(post.port);
      // An earlier offer may be stored, or still on its way. A named port may be elsewhere by the next one.
      const mustWithdraw = isFinal || (!post.address && !isSilence(error)) || isRefusal(error, 'OfferWithdrawn');
      if (mustWithdraw && !post.aglet && (await this.#withdraw(server, post))) return 1;
      if (!isFinal || (!post.address && (await names.leadsElsewhere(post.port, server, passport)))) throw error;
      return { refusal: reason };
    }
  }

  /** Withdraw the offer of a held post, which sends none of its content. True if the port has it after all. */
  async recall(post: QueuedPost): Promise<boolean> {
    const server =
      (await this.#parts.failover.choose(post)) ?? (await this.#locate(post, Passport.verify(post.passport)));
    return (!post.address && (await this.#turnTo(server, post))) || this.#withdraw(server, post);
  }

  /** An untrusted owner has no reach. Its post comes here only to be recalled, or on the operator's release. */
  #locate(post: QueuedPost, passport: Passport): Promise<ReachedServer> {
    const isOperator = this.#parts.store.trust.fateOf(post.owner) !== undefined;
    return this.#parts.names.locate(post, { passport, isOperator, isRepeatable: !post.aglet });
  }

  /**
   * The last look at a visitor's posts, which gives how many may leave after all. The audit log has them from the same
   * commit, so whatever withdraws consent comes either before both, or after both. An aglet is logged by its hand-over.
   */
  async #signOut(posts: QueuedPost[], { address, link }: ReachedServer): Promise<number> {
    const { store, policies, holds, audit } = this.#parts;
    const isOut = ({ seq, owner }: QueuedPost): boolean => {
      if (!policies.isVisitor(owner)) return true;
      const now = store.outbox.get(seq);
      return now?.hold === null && mayHaveArrived(now) && !holds.reasonToHold(now);
    };
    if (posts.every(isOut)) return posts.length;
    return store.commit(() => {
      for (const [index, post] of posts.entries()) {
        if (!holds.letsPass(post.seq)) return index;
        if (post.aglet) continue;
        store.outbox.markSent(post.seq);
        const { detail, pages } = describeManifest(post.manifest);
        // In a port here, pages have not left yet.
        const note = { place: `${address} port ${post.port}`, bytes: post.size, detail, pages: link && pages };
        if (post.sentAttempt === null)
          audit.write({ event: 'posted', ...bearerOf(Passport.verify(post.passport)), ...note });
      }
      return posts.length;
    });
  }

  #isFinal(error: unknown, post: QueuedPost, patience: Patience): boolean {
    const { clock, limits } = this.#parts;
    if (error instanceof AtpError && error.code === 'too-large') return true;
    if (isRefusal(error, 'PostRefused') || (post.address !== '' && isRefusal(error, 'PortMoved'))) return true;
    if (isSilence(error) || isRefusal(error, 'PortFull')) {
      patience.refusedSince = undefined;
      return false;
    }
    patience.refusedSince ??= clock.now();
    return clock.now() - patience.refusedSince >= limits.postPatienceMs;
  }

  /**
   * A name can come to stand for another store, which knows nothing of what the first has stored. So a post is tied to
   * the store that it is offered to, until that one has said that it does not have it. True if that one has it.
   */
  async #turnTo(server: ReachedServer, post: QueuedPost): Promise<boolean> {
    const { store } = this.#parts;
    const { seq, offeredTo, offeredAt } = post;
    if (offeredTo === server.store && offeredAt === server.address) return false;
    if (offeredAt && offeredTo !== server.store) {
      try {
        const former = await this.#parts.peers.reach(offeredAt, { isRepeatable: true });
        if (former.store !== offeredTo) throw new AgletException('Another server has that address now.');
        if (await this.#withdraw(former, post)) return true;
      } catch (error) {
        throw new TransferInDoubtException(
          `The port has moved, and ${offeredAt} has not said whether it stored post ${seq}. ${messageOf(error)} ` +
            `If it is gone for good: aglets outbox retry --force ${seq}`,
        );
      }
    }
    await store.commit(() => store.outbox.markOffered(seq, server.store, server.address));
    return false;
  }

  /** Resolves to how many are stored. */
  async #offer({ link }: ReachedServer, post: QueuedPost, followers: QueuedPost[]): Promise<number> {
    const { address, port, passport, body, manifest } = post;
    const { inbox, quotas } = this.#parts;
    const typeOf = ({ type }: QueuedPost) => type as PostContent['type'];
    if (!link) {
      await inbox.accept(Passport.verify(passport), this.#ownOffer(post), { port, type: typeOf(post), body, manifest });
      return 1;
    }

    const posts = [post, ...followers];
    for (const { size } of posts) quotas.noteSent(post.owner, size);
    const others = followers.map((each) => ({
      ...this.#shown.name(link, each.passport),
      ...this.#fieldsOf(each),
      type: typeOf(each),
      body: Buffer.from(each.body).toString('base64'),
    }));
    const fields = { ...this.#fieldsOf(post), address, port, type: typeOf(post) };
    const options = { payload: body, timeoutMs: postTimeout(posts.reduce((sum, { size }) => sum + size, 0)) };
    const send = async (named: NamedPassport): Promise<number> => {
      const request = { ...named, ...fields, followers: others.length > 0 ? others : undefined };
      const stored = others.slice(0, (await askPort(link, 'POST', request, options)).followers ?? 0);
      for (const each of [named, ...stored]) this.#shown.note(link, each);
      return 1 + stored.length;
    };
    const named = this.#shown.name(link, passport);
    return send(named).catch((error) => {
      if (error instanceof Unknown && 'shown' in named) return send({ passport });
      throw error;
    });
  }

  /** True if the port has the post after all. */
  async #withdraw({ link }: ReachedServer, post: QueuedPost): Promise<boolean> {
    const { store, inbox } = this.#parts;
    const { address, port, owner, passport } = post;
    const { isStored } = link
      ? await askPort(link, 'WITHDRAW', { ...this.#fieldsOf(post), address, port, owner, passport })
      : { isStored: await inbox.withdraw(this.#ownOffer(post), true) };
    if (isStored) return true;
    await store.commit(() => store.outbox.markWithdrawn(post.seq));
    post.attempt++;
    return false;
  }

  #fieldsOf({ seq, attempt }: QueuedPost): PostFields {
    const formerStore = this.#parts.store.restoration.formerIdFor(seq);
    return { seq, attempt: attempt || undefined, formerStore };
  }

  /** To a port on this same server. */
  #ownOffer(post: QueuedPost): Offer {
    const ownStore = storeNameOf(this.#parts.peers.self, this.#fieldsOf(post).formerStore);
    return { stream: streamOf(ownStore, post), seq: post.seq, attempt: post.attempt };
  }
}
