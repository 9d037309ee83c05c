import { Passport } from '../../../../atp/identity/passport.ts';
import { framesOf, messageOf } from '../../../../lib/error-record.ts';
import { SecurityException } from '../../../../lib/exceptions.ts';
import type { ContextEventType } from '../../../../lib/host-link.ts';
import type { Cancel } from '../../../common/time/clock.ts';
import { Waiters } from '../../../common/time/waiters.ts';
import type { RuntimeEvent } from '../../core/events.ts';
import type { AtpRouter } from '../../core/network/atp-router.ts';
import type { Principal } from '../../core/rules.ts';
import type { AgletRow } from '../../store/tables/aglet-table.ts';
import type { Needs } from '../needs.ts';
import { noteAnswer } from '../policy/egress.ts';
import { checkNotKept } from '../policy/withdrawal.ts';
import { type Line, LOG_LIMITS, LOG_METHODS, type LogQuery, type VisitReport, Visits } from './visits.ts';

/** Logs are stored together, so that no hop or line waits for the disk. A crash loses this much. */
const SAVE_AFTER_MS = 1000;
/** So many new characters are stored at once, which bounds the memory that logs take. */
const SAVE_AT_SIZE = 16 * 2 ** 20;

const JOURNEY: { [Type in ContextEventType]?: string } = {
  agletCreated: 'created',
  agletCloned: 'cloned from',
  agletArrived: 'arrived from',
  agletDispatched: 'left for',
  agletReverted: 'retracted to',
  agletDeactivated: 'deactivated',
  agletActivated: 'activated',
  agletSuspended: 'suspended',
  agletResumed: 'resumed',
  agletDisposed: 'disposed of',
};

/** By the aglet's id. */
type Logs = Map<string, { owner: string; visits: Visits }>;

type Parts = Needs<'store' | 'clock' | 'events' | 'quotas' | 'audit'>;

/** What each aglet has printed and done on this host. */
export class AgletLogs {
  readonly #parts: Parts;
  readonly #waiters: Waiters;
  #unsaved: Logs = new Map();
  /** Those of the last save stay until the next, or a busy aglet's log would be read anew every second. */
  #saved: Logs = new Map();
  #unsavedSize = 0;
  #cancelSave?: Cancel;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#waiters = new Waiters(parts.clock);
    parts.events.listen((event) => this.#record(event));
  }

  register(router: AtpRouter): void {
    const { store, quotas } = this.#parts;
    router.register(LOG_METHODS, {
      LOG: async (query, { link }) => {
        const reader = link.peer.owner;
        const student = this.#studentOf(reader, query);
        const owner = student ?? reader;
        const whole = await this.read({ owner }, query);
        if (!whole) return {};
        const visit = student ? loggedUntil(this.#taughtUntil(student, reader) ?? 0, whole) : whole;
        checkNotKept(store, owner, query.id);
        quotas.checkMaySend(owner);
        const bytes = Buffer.byteLength(JSON.stringify(visit));
        noteAnswer(this.#parts, { owner, aglet: query.id, place: reader, detail: 'its log', bytes });
        return { visit };
      },
    });
  }

  /** Answers LOG, with the aglet's first visit here at that hop or later. Its owner need not be admitted any more. */
  async read(reader: Principal, query: LogQuery): Promise<VisitReport | undefined> {
    const report = this.#report(reader, query);
    if (!query.wait || report?.state !== 'here' || report.lines.length > 0) return report;
    await this.#waiters.wait(query.id);
    return this.#report(reader, query);
  }

  async save(): Promise<void> {
    const { store, events, clock } = this.#parts;
    this.#cancelSave?.();
    this.#cancelSave = undefined;
    this.#unsavedSize = 0;
    if (this.#unsaved.size === 0) {
      this.#saved.clear();
      return;
    }
    this.#cancelSave = clock.after(SAVE_AFTER_MS, () => void this.save());
    try {
      await store.commit(() => {
        const logs = [...this.#unsaved];
        [this.#saved, this.#unsaved] = [this.#unsaved, new Map()];
        for (const [id, { owner, visits }] of logs) store.logs.put(id, owner, visits.toText());
        for (const owner of new Set(logs.map(([, log]) => log.owner))) store.logs.trim(owner, LOG_LIMITS.ownerSize);
      });
    } catch (error) {
      this.#unsaved.clear();
      events.log(`The latest lines of the aglets' logs could not be stored: ${messageOf(error)}`, 'error');
    }
  }

  /** The aglet's owner, if the reader teaches it in a class of this server's and has been handed the aglet. */
  #studentOf(reader: string, { id, passport: text }: LogQuery): string | undefined {
    if (text === undefined || this.#parts.store.trust.fateOf(reader)) return undefined;
    const passport = Passport.verify(text);
    const isTaught = passport.owner !== reader && this.#taughtUntil(passport.owner, reader) !== undefined;
    return isTaught && passport.id === id && passport.admits(reader) ? passport.owner : undefined;
  }

  #taughtUntil(student: string, reader: string): number | undefined {
    return this.#parts.store.classroom.joinedBy(student).find(({ teacher }) => teacher === reader)?.endsAt;
  }

  #record(event: RuntimeEvent): void {
    const { clock } = this.#parts;
    const { type, aglet, owner, context, text } = event;
    const line = lineOf(event);
    if (!line || !aglet || !owner) return;
    // A departure's event has the aglet as it will be at the other end.
    const place =
      type === 'agletDispatched' || type === 'agletReverted'
        ? { hop: aglet.hop - 1, to: text }
        : { hop: aglet.hop, ...(type === 'agletArrived' && { from: text }) };
    const visits = this.#visitsOf(aglet.id, owner);
    visits.add({ context, ...place }, { at: clock.now(), ...line });
    this.#unsaved.set(aglet.id, { owner, visits });
    this.#waiters.wake(aglet.id);

    this.#unsavedSize += line.text.length;
    if (this.#unsavedSize > SAVE_AT_SIZE) void this.save();
    else this.#cancelSave ??= clock.after(SAVE_AFTER_MS, () => void this.save());
  }

  #report({ owner, isOperator }: Principal, { id, hop, after }: LogQuery): VisitReport | undefined {
    const row = this.#parts.store.aglets.get(id);
    if (isOperator && !row) return undefined;
    if (!row || !(isOperator || row.owner === owner)) {
      throw new SecurityException(
        "It has no such aglet of yours, and gives a log only to the aglet's owner, and to a teacher who has been sent the aglet.",
      );
    }
    const last = lastVisit(row);
    const visit = this.#visitsOf(id, row.owner).all.find((each) => each.hop >= hop) ?? last;
    if (visit.hop < hop) return undefined;
    // After a crash, numbers are used again, but at a later time.
    const lines = visit.lines.filter(({ n, at }) => !after || visit.hop > hop || n > after.n || at > after.at);
    if (visit.to) return { ...visit, lines, state: 'left' };
    return visit.hop === last.hop
      ? { ...visit, lines, to: last.to, state: last.state }
      : { ...visit, lines, state: 'lost' };
  }

  #visitsOf(id: string, owner: string): Visits {
    const known = this.#unsaved.get(id) ?? this.#saved.get(id);
    if (known?.owner === owner) return known.visits;
    return new Visits(JSON.parse(this.#parts.store.logs.get(id, owner) ?? '[]'));
  }
}

/** A teacher marks after the class has ended, but has no business with what an aglet does from then on. */
function loggedUntil(end: number, visit: VisitReport): VisitReport {
  const lines = visit.lines.filter(({ at }) => at <= end);
  if (lines.length === visit.lines.length) return visit;
  const last = lines.at(-1);
  if (!last) throw new SecurityException('A teacher is given only what was logged until the class ended.');
  return { ...visit, lines, lineCount: last.n, to: undefined, state: 'lost' };
}

/** What the record of custody says of the latest visit. Unlike the log, it survives any crash. */
function lastVisit({ status, hop, context, destination }: AgletRow): VisitReport {
  const visit = { context, lineCount: 0, lines: [] };
  if (status === 'gone') return { ...visit, hop: hop - 1, to: destination as string, state: 'left' };
  return { ...visit, hop, state: status === 'disposed' ? 'disposed' : 'here' };
}

function lineOf({ type, text = '', error, parent }: RuntimeEvent): Omit<Line, 'n' | 'at'> | undefined {
  if (type === 'showMessage') return { kind: 'output', text };
  if (type === 'agletFailed') return { kind: 'failure', text, frames: framesOf(error).slice(1) || undefined };
  const words = JOURNEY[type];
  return words ? { kind: 'journey', text: `${words} ${parent?.id ?? text}`.trimEnd() } : undefined;
}
