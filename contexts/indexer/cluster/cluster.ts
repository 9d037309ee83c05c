import type { Leases } from './leases.ts';
import type { Membership } from './membership.ts';
import type { Database } from './postgres/database.ts';
import type { Safeguards } from './safeguards.ts';
import type { SharedNotes } from './shared-notes.ts';
import type { SharedQueue } from './shared-queue.ts';

/** One member's dealings with the others. */
export interface Cluster {
  database: Database;
  membership: Membership;
  leases: Leases;
  notes: SharedNotes;
  queue: SharedQueue;
  safeguards: Safeguards;
  /** The names of the leases that this member acts on. */
  held: Set<string>;
}
