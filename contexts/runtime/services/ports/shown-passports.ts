import { createHash } from 'node:crypto';
import type { Link } from '../../../../atp/transport.ts';
import { RecentMap } from '../../../../lib/recent-map.ts';

const PASSPORTS_PER_LINK = 256;
const MARK_LENGTH = 16;

/** What stands for a passport in a post, once it has been shown on that link. */
export function markOf(passport: string): string {
  return createHash('sha256').update(passport).digest('base64url').slice(0, MARK_LENGTH);
}

/** The passports that posts have lately shown on each link. A passport is most of a small post. */
export class ShownPassports {
  readonly #byLink = new WeakMap<Link, Map<string, string>>();

  get(link: Link, mark: string): string | undefined {
    return this.#byLink.get(link)?.get(mark);
  }

  add(link: Link, passport: string): void {
    const shown = this.#byLink.get(link) ?? new RecentMap<string, string>(PASSPORTS_PER_LINK);
    this.#byLink.set(link, shown.set(markOf(passport), passport));
  }
}
