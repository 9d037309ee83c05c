import { AGLET_ID_PATTERN } from './aglet-id.ts';
import type { AgletRef } from './host-link.ts';

/** Where to look for an aglet. The host turns to `fallback` if the trail from the first address ends or is out of reach. */
export interface Whereabouts extends AgletRef {
  fallback?: AgletRef;
}

/**
 * Who says where an aglet is, from the least trusted up: a value, which its sender could have made up; the program,
 * by naming an address; this host, or the aglet's own answer.
 */
const SOURCES = { value: 0, program: 1, host: 2 } as const;
export type Source = keyof typeof SOURCES;

export function isSameRef(one: Whereabouts | undefined, other: Whereabouts | undefined): boolean {
  if (!one || !other) return one === other;
  const isSamePlace = one.hop === other.hop && one.address === other.address && one.home === other.home;
  return isSamePlace && isSameRef(one.fallback, other.fallback);
}

export function copyOfRef({ id, address, home, hop }: AgletRef): AgletRef {
  return { id, address, home, hop };
}

/** For a ref in a value's text. */
export function checkedRef(ref: unknown): AgletRef {
  const { id, address, home, hop }: Partial<Record<string, unknown>> = Object(ref);
  if (typeof id === 'string' && typeof address === 'string' && typeof home === 'string' && typeof hop === 'number') {
    if (AGLET_ID_PATTERN.test(id) && Number.isSafeInteger(hop) && hop >= 0) return { id, address, home, hop };
  }
  throw new Error('it has a damaged proxy');
}

/**
 * What is known after `news`, and from whom. All in a realm share one proxy for an aglet, so a value must not be able to
 * send their messages elsewhere, whatever hop it claims: it can only add a fallback.
 */
export function withNews(known: Whereabouts, knownFrom: Source, news: AgletRef, from: Source): [Whereabouts, Source] {
  const replaces =
    SOURCES[from] > SOURCES[knownFrom] || (from === knownFrom && from !== 'value' && news.hop >= known.hop);
  const [first, other] = replaces ? [news, known] : [known, news];
  const isElsewhere = (ref: AgletRef | undefined): ref is AgletRef => !!ref && ref.address !== first.address;
  // A program names no hop, so neither its address nor the one that it displaces is known to be the older.
  const isUndated = from === 'program' || (knownFrom === 'program' && !replaces);
  const candidates = [known.fallback, other].filter(isElsewhere).filter(({ hop }) => isUndated || hop > first.hop);
  const fallback = candidates.sort((one, another) => one.hop - another.hop).at(-1);
  const next: Whereabouts = { ...copyOfRef(first), ...(fallback && { fallback: copyOfRef(fallback) }) };
  return [next, replaces ? from : knownFrom];
}
