import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { DAY_MS } from '../../../../lib/time-units.ts';
import { reasonOf } from '../../basics/site-error.ts';
import { hashesOf, markOf, type PageHashes } from '../../sources/page-hashes.ts';
import type { Copy, Labels, NoBody, Wanted } from '../../sources/page-source.ts';
import type { WebServerSite } from '../../sources/web-server/web-server-site.ts';
import { SiteUnavailable } from '../fetching/web-channel.ts';

/** What is remembered of a web server's answers for one URL, but for the body. */
export interface StoredAnswer {
  /** The last that was no failure. */
  answer?: NoBody | { status: 'found'; mark: string; labels: Labels };
  /** Why the last request has failed, if it has. */
  failure?: string;
  validator?: string;
  /** When it last came whole. */
  fetchedAt?: number;
  gist?: PageHashes;
  /** Whether it is only another page again, from a server that answers for any path. */
  isEcho?: boolean;
}

export interface Fetched {
  kept: StoredAnswer;
  /** The body, if there is a new one. */
  packed?: Uint8Array;
}

/** Some servers leave X-Robots-Tag out of a 304, and some edits keep a file's time. */
const VALIDATOR_LIFE_MS = DAY_MS;
const deflate = promisify(zlib.deflate);

/** Asks the web server, conditionally if it can. Rejects only with a `SiteUnavailable`. */
export async function refetch(
  site: WebServerSite,
  url: string,
  kind: Wanted['kind'],
  now: number,
  before: StoredAnswer = {},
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
    return { kept: { ...found, gist: kind === 'page' ? hashesOf(bytes) : undefined }, packed: await deflate(bytes) };
  } catch (error) {
    if (error instanceof SiteUnavailable) throw error;
    return { kept: { ...before, failure: reasonOf(error) } };
  }
}

/** As the reader's thread takes it. */
export function copyOf({ answer, failure, isEcho }: StoredAnswer, packed?: Uint8Array | null): Copy {
  if (failure !== undefined || !answer) return { status: 'failed', reason: failure ?? 'it was not fetched' };
  if (answer.status !== 'found') return answer;
  if (isEcho) return { status: 'missing' };
  return { status: 'packed', bytes: packed ?? new Uint8Array(), validator: answer.mark, labels: answer.labels };
}

/** Whether a reading of the two might differ. */
export function differ(one: StoredAnswer, other: StoredAnswer): boolean {
  const essence = ({ answer, failure, isEcho }: StoredAnswer): string =>
    JSON.stringify([answer, failure, isEcho ?? false]);
  return essence(one) !== essence(other);
}

/** Where it redirects to, if it does. */
export function locationIn(kept?: StoredAnswer): string | undefined {
  return kept?.answer && 'location' in kept.answer ? kept.answer.location : undefined;
}
