/**
 * Each POST, and each answer to one, is one ATP frame whose body is a piece of the connection's bytes. Pieces are
 * numbered by their offset, so a repeated or late one does no harm. The handshake and the encryption are inside:
 * a piece that is sent again is the same ciphertext, and uses no nonce twice.
 */
import type { Readable } from 'node:stream';
import { AtpError } from '../error.ts';
import { countIn, encodeFrame, type Frame, type StartLine } from '../frames/frame.ts';
import { FrameParser } from '../frames/parser.ts';
import { MAX_HEAD_BYTES } from '../limits.ts';

export const CONTENT_TYPE = 'application/x-atp';
/** Well under the 1 MB that nginx takes by default. */
export const MAX_PIECE_BYTES = 256 * 1024;
export const MAX_ENVELOPE_BYTES = MAX_HEAD_BYTES + MAX_PIECE_BYTES;

/** Only the dialler can ask. `SEND` is answered at once, and `POLL` when there are bytes for the dialler. */
export const TUNNEL_METHODS = ['OPEN', 'SEND', 'POLL', 'CLOSE'] as const;
export type TunnelMethod = (typeof TUNNEL_METHODS)[number];

export interface Piece {
  /** The offset of `bytes` in all that the sender has written. */
  at: number;
  /** How many bytes the sender has received. */
  ack: number;
  bytes: Buffer;
}

export function wrap(start: StartLine, { at, ack, bytes }: Piece, tunnel?: string): Buffer {
  return encodeFrame({ start, headers: { tunnel, at, ack }, body: bytes });
}

/** Resolves as soon as the stream is over the limit. The connection stays open, so that a server can still answer. */
export function readEnvelopeBytes(stream: Readable): Promise<{ bytes: Buffer; isCut: boolean }> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const finish = (): void => {
      stream.off('data', collect).off('end', finish);
      const bytes = Buffer.concat(chunks.splice(0), Math.min(length, MAX_ENVELOPE_BYTES));
      resolve({ bytes, isCut: length > MAX_ENVELOPE_BYTES });
    };
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      length += chunk.length;
      if (length > MAX_ENVELOPE_BYTES) finish();
    };
    stream.on('data', collect).on('end', finish).on('error', reject);
  });
}

export function readEnvelope(body: Buffer): Frame {
  const parser = new FrameParser();
  parser.push(body);
  const frame = parser.next(MAX_PIECE_BYTES);
  if (!frame || parser.isMidFrame) throw new AtpError('protocol', 'The body must be exactly one ATP frame.');
  return frame;
}

export function pieceIn(frame: Frame): Piece {
  return { at: countIn(frame, 'at'), ack: countIn(frame, 'ack'), bytes: frame.body };
}

export function isAtpType(contentType = ''): boolean {
  return contentType.split(';')[0]?.trim().toLowerCase() === CONTENT_TYPE;
}
