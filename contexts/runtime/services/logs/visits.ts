import { z } from 'zod';
import { clipped } from '../../../common/clipped.ts';
import { address, agletId, count, time } from '../../core/schemas.ts';

/** What one host keeps. Sizes count characters. */
export const LOG_LIMITS = {
  lineSize: 4000,
  /** Of one aglet, each. */
  lines: 1000,
  size: 256 * 1024,
  visits: 200,
  /** Of all the aglets of one owner. */
  ownerSize: 32 * 2 ** 20,
};

const text = z.string().max(LOG_LIMITS.lineSize);

const line = z.object({
  /** Counts the lines of a visit, from 1. */
  n: count,
  at: time,
  kind: z.enum(['output', 'failure', 'journey']),
  text,
  /** Where in the aglet's source it failed. */
  frames: text.optional(),
});

/** An aglet's stay in one context, from its birth or arrival. Its `hop` orders it among those on other hosts. */
export const visit = z.object({
  hop: count,
  context: z.string().max(64),
  from: address.optional(),
  to: address.optional(),
  /** How many lines it has had, of which `lines` are the last. */
  lineCount: count,
  lines: z.array(line).max(LOG_LIMITS.lines),
});

/** A visit that is `lost` is over, but the record of its end went in a crash. */
export const visitReport = visit.extend({ state: z.enum(['here', 'left', 'disposed', 'lost']) });

const logQuery = z.object({
  id: agletId,
  hop: count,
  after: z.object({ n: count, at: time }).optional(),
  wait: z.boolean().optional(),
  /** From a teacher, to show that the aglet has been handed in. */
  passport: z.string().optional(),
});

export const LOG_METHODS = { LOG: { request: logQuery, response: z.object({ visit: visitReport.optional() }) } };

export type LogQuery = z.infer<typeof logQuery>;
export type Line = z.infer<typeof line>;
export type Visit = z.infer<typeof visit>;
export type VisitReport = z.infer<typeof visitReport>;

/** One aglet's visits to this host, within the limits. Old lines go first, so that the trail outlasts chatter. */
export class Visits {
  readonly all: Visit[];
  /** The JSON of those that have not changed since it was made. */
  readonly #texts = new Map<Visit, string>();
  #lineCount = 0;
  #size = 0;

  constructor(visits: Visit[] = []) {
    this.all = visits;
    for (const visit of visits) for (const line of visit.lines) this.#count(visit, line, 1);
  }

  add(
    { hop, context, ...ends }: Omit<Visit, 'lines' | 'lineCount'>,
    { at, kind, text, frames }: Omit<Line, 'n'>,
  ): void {
    const visit = Object.assign(this.#visitAt(hop, context), ends);
    // Readers keep their place by time too, so it must not run backwards.
    const time = Math.max(at, visit.lines.at(-1)?.at ?? 0);
    const line = { n: ++visit.lineCount, at: time, kind, text: fitted(text), frames: frames && fitted(frames) };
    visit.lines.push(line);
    this.#count(visit, line, 1);

    if (this.all.length > LOG_LIMITS.visits) {
      const old = this.all.shift() as Visit;
      for (const each of old.lines) this.#count(old, each, -1);
      this.#texts.delete(old);
    }
    while (this.#lineCount > LOG_LIMITS.lines || this.#size > LOG_LIMITS.size) {
      const oldest = this.all.find(({ lines }) => lines.length > 0) as Visit;
      this.#count(oldest, oldest.lines.shift() as Line, -1);
    }
  }

  /** `all` as JSON. */
  toText(): string {
    for (const visit of this.all) if (!this.#texts.has(visit)) this.#texts.set(visit, JSON.stringify(visit));
    return `[${this.all.map((visit) => this.#texts.get(visit)).join()}]`;
  }

  #visitAt(hop: number, context: string): Visit {
    const index = this.all.findLastIndex((visit) => visit.hop <= hop);
    const known = this.all[index];
    if (known?.hop === hop) return known;
    const visit = { hop, context, lineCount: 0, lines: [] };
    this.all.splice(index + 1, 0, visit);
    return visit;
  }

  #count(visit: Visit, { text, frames = '' }: Line, sign: 1 | -1): void {
    this.#texts.delete(visit);
    this.#lineCount += sign;
    this.#size += sign * (text.length + frames.length);
  }
}

function fitted(text: string): string {
  return text.length > LOG_LIMITS.lineSize ? clipped(text, LOG_LIMITS.lineSize - 1) : text;
}
