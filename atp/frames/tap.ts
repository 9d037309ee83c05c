import type { Draft, Frame } from './frame.ts';

export type Direction = 'sent' | 'received';

/** A frame as it is inside the encryption, with its body as it is inside the compression. */
export interface TappedFrame extends Draft {
  direction: Direction;
  /** The address that was dialled, or else the far end of the caller's connection. */
  server: string;
  isDialled: boolean;
}

/** Hears of the frames of one connection. */
export type Tap = (direction: Direction, frame: Draft | Frame) => void;

export function tapFor(listener: (frame: TappedFrame) => void, server: string, isDialled: boolean): Tap {
  return (direction, { start, headers, body }) =>
    listener({
      direction,
      server,
      isDialled,
      start,
      headers: headers instanceof Map ? Object.fromEntries(headers) : headers,
      body,
    });
}
