import { setTimeout as sleep } from 'node:timers/promises';
import { type Engine, EngineError, type EngineRefusal } from './engine.ts';
import { inletOf, rethrowIfReplaced } from './generations.ts';

export interface ItemOutcome {
  status: number;
  error?: EngineRefusal;
}

export const TOO_LARGE = 413;
const MALFORMED = 400;
const OUTDATED = 409;
const TOO_BUSY = 429;
const BROKEN = 500;
const PAUSES_MS = [100, 400, 1600];

/**
 * Writes items to a generation, in requests as small as the engine needs. Gives an outcome for each item that the
 * engine will not take as it is, and undefined for each that it has, or has a later version of.
 * Rejects if the trouble is the engine's.
 */
export async function writeBulk(
  engine: Engine,
  generation: string,
  items: string[],
  [pause, ...laterPauses] = PAUSES_MS,
): Promise<(ItemOutcome | undefined)[]> {
  const outcomes = await sendInParts(engine, generation, items);
  const failures = outcomes.map((outcome) =>
    outcome.status >= 300 && outcome.status !== OUTDATED ? outcome : undefined,
  );
  const mayPass = (failure?: ItemOutcome): boolean =>
    pause !== undefined && (failure?.status === TOO_BUSY || failure?.status === BROKEN);
  const lasting = failures.find(
    (each) => each && !mayPass(each) && ![MALFORMED, TOO_LARGE, BROKEN].includes(each.status),
  );
  if (lasting) rethrowIfReplaced(engine.refusal(lasting.status, lasting.error));
  if (!failures.some(mayPass)) return failures;

  await sleep(pause);
  const again = items.filter((_, place) => mayPass(failures[place]));
  const later = await writeBulk(engine, generation, again, laterPauses);
  return failures.map((failure) => (mayPass(failure) ? later.shift() : failure));
}

async function sendInParts(engine: Engine, generation: string, items: string[]): Promise<ItemOutcome[]> {
  const bytes = items.reduce((sum, item) => sum + Buffer.byteLength(item) + 1, 0);
  if (items.length === 1 || bytes <= engine.bulkBytes) {
    const outcomes = await send(engine, generation, items);
    if (items.length === 1 || outcomes[0]?.status !== TOO_LARGE) return outcomes;
    engine.bulkBytes = bytes / 2;
  }
  const half = Math.ceil(items.length / 2);
  const first = await sendInParts(engine, generation, items.slice(0, half));
  return [...first, ...(await sendInParts(engine, generation, items.slice(half)))];
}

async function send(engine: Engine, generation: string, lines: string[]): Promise<ItemOutcome[]> {
  const query = { require_alias: true, filter_path: 'items.*.status,items.*.error' };
  try {
    const path = `/${inletOf(generation)}/_bulk`;
    const { items } = await engine.request<{ items?: { index: ItemOutcome }[] }>('POST', path, { query, lines });
    if (items?.length !== lines.length) throw engine.failure('did not answer for every page that was sent');
    return items.map(({ index }) => index);
  } catch (error) {
    if (!(error instanceof EngineError && (error.status === TOO_BUSY || error.status === TOO_LARGE)))
      rethrowIfReplaced(error);
    const outcome = { status: error.status, error: error.refusal };
    return lines.map(() => outcome);
  }
}
