import { createHmac, createSecretKey, type KeyObject, timingSafeEqual } from 'node:crypto';
import { AtpError } from '../error.ts';
import { CRLF, countIn, type Draft, type Frame, formatHead } from '../frames/frame.ts';
import type { Peer } from '../transport.ts';

const MAC_BYTES = 16;
const TRAILER_BYTES = formatTrailer(Buffer.alloc(MAC_BYTES)).length;

/**
 * What a handshake yields: a proven peer, and a key for each direction. It knows nothing of sockets, and each frame
 * states its own `seq`, so frames can be carried by any means.
 */
export class Session {
  readonly peer: Peer;
  readonly #sendKey: KeyObject;
  readonly #receiveKey: KeyObject;
  #lastReceived = 0;

  constructor(peer: Peer, sendKey: Uint8Array, receiveKey: Uint8Array) {
    this.peer = Object.freeze(peer);
    this.#sendKey = createSecretKey(sendKey);
    this.#receiveKey = createSecretKey(receiveKey);
  }

  /** The complete head for a draft, ending in its MAC. The draft's `seq` header counts from 1. */
  sign(draft: Draft): Buffer {
    const head = formatHead(draft);
    return Buffer.from(head + trailerFor(this.#sendKey, head, draft.body), 'latin1');
  }

  /** Throws unless the peer sent exactly this frame, in this session, next after the last. */
  verify(frame: Frame): void {
    const trailer = frame.bytes.subarray(-TRAILER_BYTES);
    const head = frame.bytes.subarray(0, -TRAILER_BYTES);
    const expected = Buffer.from(trailerFor(this.#receiveKey, head, frame.body), 'latin1');
    if (trailer.length !== expected.length || !timingSafeEqual(trailer, expected)) {
      throw new AtpError('protocol', 'A frame was unsigned, altered or meant for another connection.');
    }
    if (countIn(frame, 'seq') !== this.#lastReceived + 1) {
      throw new AtpError('protocol', 'A frame was replayed or came out of order.');
    }
    this.#lastReceived++;
  }
}

/** The MAC is the last header, and covers the frame as it would be written without it. */
function trailerFor(key: KeyObject, head: string | Buffer, body: Uint8Array): string {
  return formatTrailer(createHmac('sha256', key).update(head).update(CRLF).update(body).digest());
}

function formatTrailer(digest: Buffer): string {
  return `mac:${digest.toString('base64url', 0, MAC_BYTES)}${CRLF}${CRLF}`;
}
