/**
 * How long one address of a host is tried before the next. Node gives the attempt up then, and its own 250 ms are less
 * than a round trip to the other side of the world. This leaves room for one lost SYN too.
 */
export const CONNECTION_ATTEMPT_MS = 2000;
