import { randomInt } from 'node:crypto';
import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';

/** Below the ports that kernels give to outgoing connections and to `listen(0)`, and below those of the fixtures. */
const [FIRST, LAST] = [11_000, 23_999];
const MOST_TRIES = 100;

/**
 * A loopback port that stays free while nothing listens on it, so that a server can start there later, or again.
 * Test processes keep off each other's ports by holding the UDP port of the same number until they end.
 */
export async function freePort(): Promise<number> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const port = randomInt(FIRST, LAST + 1);
    const claim = dgram.createSocket('udp4').unref();
    try {
      const bound = once(claim, 'listening');
      claim.bind(port, '127.0.0.1');
      await bound;
      const trial = net.createServer();
      await once(trial.listen(port, '127.0.0.1'), 'listening');
      await once(trial.close(), 'close');
      return port;
    } catch (error) {
      claim.close();
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  throw new Error(`${MOST_TRIES} ports from ${FIRST} to ${LAST} were all in use.`);
}
