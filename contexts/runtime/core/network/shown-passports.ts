import { createHash } from 'node:crypto';
import type { Link } from '../../../../atp/transport.ts';
import { RecentMap } from '../../../../lib/recent-map.ts';
import { type NamedPassport, Unknown } from './wire.ts';

const PASSPORTS_PER_LINK = 256;
const MARK_LENGTH = 16;

/** The passports that have lately gone one way over each link. A passport is most of a small post or hop. */
export class ShownPassports {
  readonly #byLink = new WeakMap<Link, Map<string, string>>();

  /** For the sender. If the receiver answers `Unknown`, it must be shown whole. */
  name(link: Link, passport: string): NamedPassport {
    const shown = markOf(passport);
    return this.#byLink.get(link)?.has(shown) ? { shown } : { passport };
  }

  /** For the receiver. */
  read(link: Link, named: NamedPassport): string {
    const passport = 'passport' in named ? named.passport : this.#byLink.get(link)?.get(named.shown);
    if (passport === undefined) throw new Unknown('That passport is not known on this connection. Show it again.');
    return passport;
  }

  /** For both, once it has been admitted. */
  note(link: Link, named: NamedPassport): void {
    if (!('passport' in named)) return;
    const shown = this.#byLink.get(link) ?? new RecentMap<string, string>(PASSPORTS_PER_LINK);
    this.#byLink.set(link, shown.set(markOf(named.passport), named.passport));
  }
}

function markOf(passport: string): string {
  return createHash('sha256').update(passport).digest('base64url').slice(0, MARK_LENGTH);
}
