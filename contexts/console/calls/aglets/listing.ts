import type { AgletState } from '../../../../lib/host-link.ts';
import { clipped } from '../../../common/clipped.ts';
import type { Paged, PageRequest } from '../../protocol.ts';
import { pageOf } from '../../server/paging.ts';
import type { ServerParts } from '../../server/parts.ts';

export interface AgletRow {
  id: string;
  className: string;
  owner: string;
  context: string;
  state: AgletState | 'away';
  /** Its status text; or, for one that is away, where it went. */
  text: string;
}

/** `isAway` asks for this server's own aglets that have left it. */
export type ListRequest = PageRequest & { isAway?: boolean };
export type AgletList = Paged<AgletRow> & { counts: { here: number; away: number } };

const MAX_STATUS_LENGTH = 200;
const MAX_AWAY = 10_000;

/** The latest to come, or to leave, are first. */
export function listAglets({ runtime, store }: ServerParts, request: ListRequest): AgletList {
  const self = runtime.operator.owner;
  const counts = {
    here: store.census.agletsByState().reduce((sum, { count }) => sum + count, 0),
    away: store.aglets.countAway(self),
  };
  const here = (): AgletRow[] => runtime.residents.list().reverse();
  const away = (): AgletRow[] =>
    store.aglets.away(self, MAX_AWAY).map((row) => ({ ...row, state: 'away', text: row.destination }));
  const textOf = ({ id, className, owner, context, state, text }: AgletRow): string =>
    `${id} ${className} ${owner === self ? 'you' : owner} /${context} ${state} ${text}`;
  // The usual view, which every event refreshes, reads only the rows that it shows.
  const unfiltered = (): Paged<AgletRow> => {
    const ids = pageOf(store.aglets.presentIds().reverse(), request, String);
    return { ...ids, rows: ids.rows.flatMap((id) => runtime.residents.find(id) ?? []) };
  };
  const page =
    request.isAway || request.filter ? pageOf(request.isAway ? away() : here(), request, textOf) : unfiltered();
  const rows = page.rows.map(({ id, className, owner, context, state, text }) => ({
    id,
    className,
    owner,
    context,
    state,
    text: clipped(text, MAX_STATUS_LENGTH),
  }));
  return { ...page, rows, counts };
}
