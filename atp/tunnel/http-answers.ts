import { AtpError, summarize } from '../error.ts';
import type { Frame } from '../frames/frame.ts';
import { statusPhrase } from '../frames/status.ts';
import { CONTENT_TYPE, isAtpType, readEnvelope } from './envelope.ts';
import type { HttpAnswer } from './poster.ts';

/** An answer from a proxy or a web application. It says nothing about what the aglet server did. */
export class HttpRefusal extends Error {
  readonly status: number;

  constructor({ status, headers }: HttpAnswer) {
    super(`the web server answered with HTTP ${status}. ${adviceFor(status, headers.location)}`);
    this.status = status;
  }

  get mayPass(): boolean {
    return this.status >= 500 || this.status === 408 || this.status === 429;
  }
}

/** The frame in an answer to a POST. */
export function openAnswer(answer: HttpAnswer): { status: number; frame: Frame } {
  if (answer.status !== 200 || !isAtpType(answer.headers['content-type'])) throw new HttpRefusal(answer);
  const frame = readEnvelope(answer.body);
  if ('method' in frame.start) throw new AtpError('protocol', 'It sent a request in place of an answer.');
  return { status: frame.start.status, frame };
}

export function refusalIn(status: number, { body }: Frame): AtpError {
  return new AtpError('refused', `The tunnel was refused (${statusPhrase(status)}). ${summarize(body.toString())}`);
}

function adviceFor(status: number, location: string | undefined): string {
  if (location && status >= 300 && status < 400) return `If it has moved to ${summarize(location)}, use that address.`;
  if (status === 400) return 'Check the scheme, and that no body parser for all types comes before the middleware.';
  if (status === 401 || status === 403) return 'That path must take POSTs without a login: ATP proves keys by itself.';
  if (status === 413) return 'Its limit on bodies must be raised: client_max_body_size, in nginx.';
  if (status === 429) return 'Its rate limit must be lifted for that path.';
  if (status >= 500) return 'Check that the aglet server behind it is running.';
  return `Check the path: POSTs of type ${CONTENT_TYPE} must be passed to an aglet server.`;
}
