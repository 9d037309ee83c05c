import { IllegalArgumentException, SecurityException } from '../../../../lib/exceptions.ts';
import type { Store } from '../../store/store.ts';

/** A mistyped key must not leave the operator believing that its owner is shut out. */
export function checkWithdrawable({ trust, aglets, outbox }: Store, self: string, key: string): void {
  if (key === self) throw new IllegalArgumentException("That is this server's own key, which it always trusts.");
  if (trust.get(key) || trust.fateOf(key) || aglets.holdingsOf(key).aglets > 0 || outbox.owners().includes(key)) return;
  throw new IllegalArgumentException(
    `${key} is not trusted here, and has no aglet here. \`aglets trust\` lists the keys that are.`,
  );
}

/** One that has posted itself is not among them: it is held in the outbox, like any post. */
export function agletsToShowOut({ aglets, outbox }: Store, owner: string): ReturnType<Store['aglets']['present']> {
  return aglets.present().filter((aglet) => aglet.owner === owner && !outbox.holding(aglet.id));
}

/** What the operator keeps here is not its owner's to fetch, since its state or its log may hold pages. */
export function checkNotKept({ trust, outbox }: Store, owner: string, id: string): void {
  if (trust.fateOf(owner) !== 'keep' && !outbox.holding(id)?.hold) return;
  throw new SecurityException(`The host's operator keeps the aglet ${id} there. Dispose of it, or ask the operator.`);
}
