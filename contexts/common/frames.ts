import type { ErrorRecord } from '../../lib/error-record.ts';

/** Where in an aglet's source an error, or its cause, was thrown. Begins with a line break, or is empty. */
export function framesOf(error: ErrorRecord | undefined): string {
  if (!error) return '';
  return framesOf(error.cause) || (error.frames ? `\n${error.frames}` : '');
}
