import { Passport } from '../../../../../atp/identity/passport.ts';
import { messageOf } from '../../../../../lib/error-record.ts';
import { RecentMap } from '../../../../../lib/recent-map.ts';
import { systemClock, within } from '../../../../common/time/clock.ts';
import { isConfined } from '../../../../runtime/services/policy/confinement.ts';
import type { TraceStep } from '../../../../runtime/services/recovery/tracer.ts';
import type { AgletRow } from '../../../../runtime/store/tables/aglet-table.ts';
import type { ConsoleParts } from '../../server/parts.ts';

/** What is known of an aglet that has left. Only a host's own word makes it `disposed`. */
export interface Absence {
  state: 'away' | 'unreachable' | 'untraced' | 'disposed';
  /** Where its trail ends. */
  host: string;
  /** Why the trail cannot be followed further. */
  reason?: string;
  canRetract: boolean;
}

interface Search {
  /** Of the departure that it is about. */
  hop: number;
  /** Infinite while it is under way. */
  endedAt: number;
  found?: TraceStep;
}

const FIRST_ANSWER_MS = 500;
const MAX_SEARCHES = 2000;
/** This server, and the one that it handed the aglet to. That one must not choose whom this server calls next. */
const CONFINED_STEPS = 2;

/** No host tells an aglet's home of its end, so the trails of those that somebody looks at are followed. */
export class Absentees {
  readonly #parts: ConsoleParts;
  readonly #searches = new RecentMap<string, Search>(MAX_SEARCHES);

  constructor(parts: ConsoleParts) {
    this.#parts = parts;
  }

  /** Follow the trails that are older than that. It waits only for a first answer, and not for a slow host's. */
  async renew(ids: string[], maxAgeMs: number): Promise<void> {
    const first = ids.flatMap((id) => this.#search(id, maxAgeMs) ?? []);
    await within<unknown>(systemClock, FIRST_ANSWER_MS, Promise.all(first), () => {});
  }

  /** The latest news of one that has left, and whose ending is not stored. */
  of(row: Pick<AgletRow, 'id' | 'hop' | 'owner' | 'destination'>): Absence {
    const { runtime } = this.#parts;
    const search = this.#searches.get(row.id);
    const found = search?.hop === row.hop ? search.found : undefined;
    if (!found) return { state: 'away', host: row.destination ?? '', canRetract: false };
    const { host, state } = found;
    if ('reason' in found)
      return { state: state === 'unknown' ? 'untraced' : 'unreachable', host, reason: found.reason, canRetract: false };
    const isHeld = state === 'here' || state === 'waiting' || state === 'leaving';
    return {
      state: state === 'disposed' ? state : 'away',
      host,
      canRetract: isHeld && row.owner === runtime.operator.owner,
    };
  }

  /** Gives a search that has just begun, if none went before it. */
  #search(id: string, maxAgeMs: number): Promise<void> | undefined {
    const { store, runtime, changed } = this.#parts;
    const row = store.aglets.get(id);
    if (row?.status !== 'gone' || store.aglets.endingOf(id)) return undefined;
    const known = this.#searches.get(id);
    const last = known?.hop === row.hop ? known : undefined;
    if (last && systemClock.now() - last.endedAt < maxAgeMs) return undefined;

    const search: Search = { hop: row.hop, endedAt: Number.POSITIVE_INFINITY, found: last?.found };
    this.#searches.set(id, search);
    const maxSteps = isConfined(Passport.verify(row.passport)) ? CONFINED_STEPS : undefined;
    const done = runtime.tracer
      .where(id, undefined, maxSteps)
      .then(
        ({ trail }) => trail.at(-1),
        (error): TraceStep => ({ state: 'unknown', host: row.destination ?? '', reason: messageOf(error) }),
      )
      .then((found) => {
        if (found?.state !== search.found?.state || found?.host !== search.found?.host) changed('aglets');
        Object.assign(search, { found, endedAt: systemClock.now() });
      });
    return last ? undefined : done;
  }
}
