export type AtpErrorCode =
  | 'bad-address'
  | 'bad-invitation'
  | 'bad-key'
  | 'bad-passport'
  /** The request cannot be written in ATP. Nothing was sent. */
  | 'bad-request'
  /** Too many requests are outstanding on the link. Nothing was sent. */
  | 'busy'
  | 'closed'
  /** The address answered with another owner's key than at first contact. */
  | 'key-changed'
  /** The key of a new peer could not be stored. */
  | 'pin-failed'
  /** An address that a public site gave leads into a private network. */
  | 'private-address'
  /** The other end does not speak ATP, or failed to prove who it is. */
  | 'protocol'
  /** An ATP server turned the handshake down. */
  | 'refused'
  | 'timeout'
  | 'too-large'
  | 'unreachable'
  /** One of the two servers must be upgraded. Nothing was sent. */
  | 'version';

/** A failure to talk to another server. Programs read `code`; the message is for people. */
export class AtpError extends Error {
  override readonly name = 'AtpError';
  readonly code: AtpErrorCode;

  constructor(code: AtpErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

const MAX_SUMMARY_LENGTH = 200;

/** One short line about an error or a peer's text, with nothing in it that could steer a terminal. */
export function summarize(problem: unknown): string {
  const text = problem instanceof Error ? problem.message : problem;
  if (typeof text !== 'string') return 'no reason was given';
  return text.slice(0, MAX_SUMMARY_LENGTH).replace(/\p{Cc}+/gu, ' ');
}
