import { AtpError } from '../error.ts';
import type { Draft, Head } from '../frames/frame.ts';
import { AtpStatus } from '../frames/status.ts';
import { AGENT_HEADERS, answerHandshake, type Credentials, HELLO } from './handshake.ts';
import type { Opening } from './opening.ts';
import type { Session } from './session.ts';

/** The listening side of the handshake. A caller that fails it is told why, and the result is undefined. */
export async function welcome(
  opening: Opening,
  self: Credentials,
  onOtherVersion: (reason: string) => void,
): Promise<Session | undefined> {
  let statusOnFailure: number = AtpStatus.BAD_REQUEST;
  try {
    const foreign = foreignRefusal(await opening.peekHead());
    if (foreign) return hangUp(opening, foreign);
    statusOnFailure = AtpStatus.NOT_AUTHENTICATED;
    const offer = await readHello(opening);
    const handshake = answerHandshake(self, offer.target, offer.body);
    opening.write(handshake.answer);
    const session = handshake.finish((await readHello(opening)).body);
    opening.checkOpen();
    return session;
  } catch (error) {
    if (!(error instanceof AtpError)) throw error;
    if (error.code === 'version') onOtherVersion(error.message);
    return refuse(opening, statusOnFailure, error.message);
  }
}

/** A refusal that a Java Aglets client can read too. */
export function refusal(status: number, reason: string): Draft {
  const headers = { ...AGENT_HEADERS, 'content-type': 'application/x-aglets' };
  return { start: { status }, headers, body: Buffer.from(reason) };
}

export function refuse(opening: Opening, status: number, reason: string): undefined {
  return hangUp(opening, refusal(status, reason));
}

function hangUp(opening: Opening, lastWord: Draft): undefined {
  if (!opening.socket.writable) return;
  opening.write(lastWord);
  // Closing with input unread would reset the connection and lose the refusal. The deadline bounds the discarding.
  opening.socket.end().resume();
}

/** The answer to a caller whose agents are in another language. */
export function foreignRefusal({ headers }: Head): Draft | undefined {
  const language = headers.get('agent-language');
  if (language === undefined || language === AGENT_HEADERS['agent-language']) return undefined;
  return refusal(AtpStatus.NOT_IMPLEMENTED, 'Only JavaScript aglets can run on this server.');
}

async function readHello(opening: Opening): Promise<{ target: string; body: Buffer }> {
  const { start } = await opening.peekHead();
  if (!('method' in start) || start.method !== HELLO) {
    throw new AtpError('protocol', `This server takes requests only after a ${HELLO} handshake.`);
  }
  return { target: start.target, body: (await opening.readFrame()).body };
}
