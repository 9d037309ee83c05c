import { z } from 'zod';
import { isPublicKey } from '../../../../atp/identity/identity.ts';
import { askerFor, namedPassport, type RequestOf, type ResponseOf } from '../../core/network/wire.ts';
import { address, agletId, count, name } from '../../core/schemas.ts';

export const MAX_ADDRESSES = 8;
/** An announcement's addresses are shorter than others, since a host stores hundreds for each port. */
export const MAX_ANNOUNCED = { addresses: 64, former: 256, length: 256 };
/** One COLLECT deals with this many entries at most, and the collector asks again. */
export const ROUND_ENTRIES = 100;
/** How many senders, and how many collectors, a port may name. */
export const MAX_ALLOWED = 1000;
export const MAX_REASON_LENGTH = 2000;
/** How many may go with the first post of a POST, and the size that all their bodies and passports may then have. */
export const MAX_FOLLOWERS = { count: 31, size: 65_536 };

const key = z.string().refine(isPublicKey, "expected an owner's key, as `aglets id` prints it");
const allowed = z.literal('anyone').or(z.array(key).max(MAX_ALLOWED));
export const portAccess = z.object({
  senders: allowed,
  collectors: allowed,
  takesAglets: z.boolean(),
  maxCount: count.positive().optional(),
  maxSize: count.positive().optional(),
});
/** What is left out stays as it is. `null` lifts a bound. */
export const portChanges = portAccess
  .extend({ maxCount: count.positive().nullable(), maxSize: count.positive().nullable() })
  .partial();
export type PortChanges = z.infer<typeof portChanges>;

const nothing = z.object({});
const type = z.enum(['value', 'bytes']);
const reason = z.string().max(MAX_REASON_LENGTH);
/** The id that the sender's store had when it numbered the post, if it has been restored from a backup since. */
const formerStore = z.string().max(128).optional();
const offer = { address, port: name, seq: count, attempt: count.optional(), formerStore };
const follower = z
  .object({ seq: count, attempt: count.optional(), formerStore, type, body: z.base64() })
  .and(namedPassport);
const registration = z.object({
  name,
  addresses: z.array(address).min(1).max(MAX_ADDRESSES),
  version: count,
  updatedAt: count,
});
const announced = z.array(z.string().max(MAX_ANNOUNCED.length));

/** The ATP methods of ports. docs/reference/wire.md describes each. */
export const PORT_METHODS = {
  /** Its payload is the post's body. `followers` are the next posts of its queue, and the answer counts those stored. */
  POST: {
    request: z
      .object({ ...offer, type, followers: z.array(follower).max(MAX_FOLLOWERS.count).optional() })
      .and(namedPassport),
    response: z.object({ followers: count.optional() }),
    knocks: true,
  },
  WITHDRAW: {
    request: z.object({ ...offer, owner: key, passport: z.string().optional() }),
    response: z.object({ isStored: z.boolean() }),
  },
  /** Aglets go to the context at `to`, or with `into` wait on in that port there. No post is larger than `largest`. */
  COLLECT: {
    request: z.object({ port: name, to: address, after: count, into: name.optional(), largest: count.optional() }),
    response: z.object({
      posts: count,
      aglets: z.array(agletId).max(ROUND_ENTRIES),
      refusals: z.array(reason).max(ROUND_ENTRIES),
      /** Why the round could not go on. */
      obstacle: reason.optional(),
      /** Where the next round should begin, if there is more. */
      next: count.optional(),
      /** The size of the post at which the round stopped, if that was too large for it. */
      nextSize: count.optional(),
      left: count,
      seen: count,
    }),
  },
  /** Its payload is the post's body. */
  DELIVER: {
    request: z.object({ port: name, seq: count, formerStore, type, sender: agletId, owner: key }),
    response: nothing,
  },
  AWAIT: { request: z.object({ port: name, seen: count, waitMs: count }), response: nothing },
  MOVE: { request: z.object({ port: name }), response: portAccess },
  ANNOUNCE: {
    request: z.object({
      port: name,
      addresses: announced.max(MAX_ANNOUNCED.addresses),
      former: announced.max(MAX_ANNOUNCED.former),
    }),
    response: nothing,
    knocks: true,
  },
  REGISTER: { request: registration, response: nothing },
  LOOKUP: {
    request: z.object({ name, passport: z.string().optional() }),
    response: z.object({ found: registration.extend({ owner: key }).optional() }),
  },
};

/** A large post on a slow link needs long, but a small one should soon find out that its link has died. */
const POST_TIMEOUT_MS = { least: 30_000, perByte: 2, most: 600_000 };

export function postTimeout(size: number): number {
  return Math.min(POST_TIMEOUT_MS.least + size * POST_TIMEOUT_MS.perByte, POST_TIMEOUT_MS.most);
}

export const askPort = askerFor(PORT_METHODS);
export type PortRequest<Name extends keyof typeof PORT_METHODS> = RequestOf<Name, typeof PORT_METHODS>;
export type Round = ResponseOf<'COLLECT', typeof PORT_METHODS>;
