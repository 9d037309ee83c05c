/** An owner key's signed word about another key. */
export interface KeyNotice {
  readonly key: string;
  /** Until when passports that the replaced key signed are still good, in milliseconds since 1970. */
  readonly until: number;
  readonly signature: string;
}

/** How an owner's keys have been replaced. It is public, and rides in every handshake. */
export interface KeyHistory {
  /** The owner keys after the first, oldest first, each named by the one before it. */
  readonly succession: readonly KeyNotice[];
  /** The server keys that the present owner key has given up. */
  readonly retired: readonly KeyNotice[];
}

/** Together they fit the body of a handshake. */
export const MAX_SUCCESSORS = 6;
export const MAX_RETIRED = 5;

const NOTICE = /^([\w-]{44})\.(0|[1-9]\d{0,14})\.([\w-]{86})$/;

export function writeNotices(notices: readonly KeyNotice[]): string {
  return notices.map(({ key, until, signature }) => `${key}.${until}.${signature}`).join(',');
}

/** Checks the shape, but no signature. Undefined if it is malformed. */
export function readNotices(text: string, most: number): KeyNotice[] | undefined {
  const notices: KeyNotice[] = [];
  for (const word of text === '' ? [] : text.split(',')) {
    const [, key, until, signature] = NOTICE.exec(word) ?? [];
    if (!key || !signature || notices.length === most) return undefined;
    notices.push({ key, until: Number(until), signature });
  }
  return notices;
}
