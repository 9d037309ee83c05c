import type { Request } from 'express';
import { QueryError } from './query-error.ts';

export function readParameter({ url }: Request, name: string): string | undefined {
  // Not `request.query`, whose shape depends on the settings of the application that mounts this router.
  const parameters = new URLSearchParams(url.replace(/^[^?]*/, ''));
  const [value, ...others] = parameters.getAll(name);
  if (others.length > 0) throw new QueryError(`The parameter ${name} is repeated. Give it once.`);
  // A form sends its blank fields too.
  return value || undefined;
}

/** NaN if the text is anything else. */
export function wholeNumber(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  return /^\d+$/.test(text) ? Number(text) : Number.NaN;
}
