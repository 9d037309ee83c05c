/** The status codes of ATP/0.1. They are not HTTP's: 100 is success, and 200 is not. */
export const AtpStatus = {
  OKAY: 100,
  MOVED: 200,
  BAD_REQUEST: 300,
  FORBIDDEN: 301,
  NOT_FOUND: 302,
  INTERNAL_ERROR: 400,
  NOT_IMPLEMENTED: 401,
  BAD_GATEWAY: 402,
  SERVICE_UNAVAILABLE: 403,
  NOT_AUTHENTICATED: 500,
} as const;

const PHRASES = new Map<number, string>(
  Object.entries(AtpStatus).map(([name, status]) => [status, name.replace('_', ' ')]),
);

/** The words that follow a code on a status line, such as "NOT FOUND". */
export function statusPhrase(status: number): string {
  return PHRASES.get(status) ?? 'UNKNOWN';
}
