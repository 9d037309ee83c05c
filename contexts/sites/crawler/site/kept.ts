import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { DAY_MS } from '../../../../lib/time-units.ts';
import { reasonOf } from '../../site-error.ts';
import type { Copy, Labels, NoBody, Wanted } from '../../sources/page-source.ts';
import { type Gist, gistOf, markOf } from '../../sources/web-server/gist.ts';
import type { ServedSite } from '../../sources/web-server/served-site.ts';
import { Stoppage } from './web-channel.ts';

/** What is remembered of a web server's answers for one URL, but for the body. */
export interface Kept {
  /** The last that was no failure. */
  answer?: NoBody | { status: 'found'; mark: string; labels: Labels };
  /** Why the last request has failed, if it has. */
  failure?: string;
  validator?: string;
  /** When it last came whole. */
  fetchedAt?: number;
  gist?: Gist;
  /** Whether it is only another page again, from a server that answers for any path. */
  isEcho?: boolean;
}

export interface Fetched {
  kept: Kept;
  /** The body, if there is a new one. */
  packed?: Uint8Array;
}

/** Some servers leave X-Robots-Tag out of a 304, and some edits keep a file's time. */
const VALIDATOR_LIFE_MS = DAY_MS;
const deflate = promisify(zlib.deflate);

/** Asks the web server, conditionally if it can. Rejects only with a `Stoppage`. */
export async function refetch(
  site: ServedSite,
  url: string,
  kind: Wanted['kind'],
  now: number,
  before: Kept = {},
): Promise<Fetched> {
  const validator = Math.abs(now - (before.fetchedAt ?? 0)) < VALIDATOR_LIFE_MS ? before.validator : undefined;
  try {
    const answer = await site.fetch(url, { kind, validator });
    if (answer.status === 'unchanged') return { kept: { ...before, failure: undefined } };
    if (answer.status !== 'found') return { kept: { answer } };
    const { bytes, labels = { noindex: false, nofollow: false } } = answer;
    const mark = markOf(bytes, JSON.stringify(labels));
    const found = { answer: { status: 'found' as const, mark, labels }, validator: answer.validator, fetchedAt: now };
    if (before.answer?.status === 'found' && before.answer.mark === mark)
      return { kept: { ...found, gist: before.gist } };
    return { kept: { ...found, gist: kind === 'page' ? gistOf(bytes) : undefined }, packed: await deflate(bytes) };
  } catch (error) {
    if (error instanceof Stoppage) throw error;
    return { kept: { ...before, failure: reasonOf(error) } };
  }
}

/** As the reader's thread takes it. */
export function copyOf({ answer, failure, isEcho }: Kept, packed?: Uint8Array | null): Copy {
  if (failure !== undefined || !answer) return { status: 'failed', reason: failure ?? 'it was not fetched' };
  if (answer.status !== 'found') return answer;
  if (isEcho) return { status: 'missing' };
  return { status: 'packed', bytes: packed ?? new Uint8Array(), validator: answer.mark, labels: answer.labels };
}

/** Whether a reading of the two might differ. */
export function differ(one: Kept, other: Kept): boolean {
  const essence = ({ answer, failure, isEcho }: Kept): string => JSON.stringify([answer, failure, isEcho ?? false]);
  return essence(one) !== essence(other);
}

/** Where it redirects to, if it does. */
export function locationIn(kept?: Kept): string | undefined {
  return kept?.answer && 'location' in kept.answer ? kept.answer.location : undefined;
}
