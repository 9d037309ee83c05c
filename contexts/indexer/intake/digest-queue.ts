import type { Passport } from '../../../atp/identity/passport.ts';
import { DIGEST_PORT } from '../../../lib/digest.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { isConfined } from '../../runtime/services/policy/confinement.ts';
import type { StoredPost } from '../../runtime/store/tables/port-table.ts';

export type QueuedDigest = Pick<StoredPost, 'sender' | 'type' | 'body'>;

/** Where digests wait between their receipt and the repository. */
export interface DigestQueue {
  /** For how long digests are taken before search is brought up to date with them all. With 0, after each. */
  readonly batchMs: number;

  /** `onArrival` is called whenever there may be something to take. */
  open(onArrival: () => void): Promise<void>;

  /** Gives `use` the oldest digest of the next detector in turn, and lets go of it if that succeeds. False if none waits. */
  take(use: (digest: QueuedDigest) => Promise<void>): Promise<boolean>;
}

/** The server's own digest port. */
export function portQueue({ ports, operator, portService }: Runtime): DigestQueue {
  portService.inbox.screen(DIGEST_PORT, objectionTo);
  return {
    batchMs: 100,
    async open(onArrival) {
      await ports.open(operator, DIGEST_PORT);
      ports.watch(DIGEST_PORT, onArrival);
    },
    take: async (use) =>
      (await ports.consume(operator, DIGEST_PORT, (post) => use(post).then(() => true), {
        inTurn: true,
        mayBeLost: true,
      })) ?? false,
  };
}

/** A host signs for the offspring of its visitors, and picks their ids. Only the indexer can begin a family. */
export function objectionTo(sender: Passport): string | undefined {
  if (isConfined(sender) && sender.id === sender.family) return undefined;
  return 'Only a detector that the indexer itself has made may post digests: no clone, and no other aglet.';
}
