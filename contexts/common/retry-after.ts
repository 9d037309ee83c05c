/** Gives every value of a header, which is named in lower case. */
export type HeaderReader = (name: string) => string[];

/**
 * The wait that an answer's `Retry-After` asks for, in milliseconds (RFC 9110, 10.2.3). Undefined if it holds neither
 * seconds nor a date. A fraction of a second is not allowed there, but its meaning is plain (2.4).
 * A date is measured against the answer's own `Date`, since the two clocks may differ.
 */
export function retryAfterMs(header: HeaderReader, now: number): number | undefined {
  const text = header('retry-after')[0]?.trim() ?? '';
  const ms = /^\d+(\.\d+)?$/.test(text)
    ? Number(text) * 1000
    : dateIn(header, 'retry-after') - (dateIn(header, 'date') || now);
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** NaN unless the header holds an HTTP date (RFC 9110, 5.6.7). Of their three forms, one does not say that it is in GMT. */
export function dateIn(header: HeaderReader, name: string): number {
  const text = header(name)[0]?.trim() ?? '';
  return /\d:\d\d:\d\d/.test(text) ? Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text) : Number.NaN;
}
