import { isTunnelled, parseAtpAddress } from '../../../atp/addresses/address.ts';
import { IllegalArgumentException } from '../../../lib/exceptions.ts';
import type { AgletServer } from '../../server/aglet-server.ts';
import { checkOptions } from '../../server/options/checks.ts';
import type { ServerOptions } from '../../server/server-options.ts';
import { startWithConsole } from '../console/start-with-console.ts';

export interface MiddlewareOptions extends Omit<ServerOptions, 'port' | 'listen' | 'advertise'> {
  /** A public `http(s)://` address at which POSTs reach the application, such as `https://example.org/aglets`. */
  advertise: string;
}

/** It fits express and Node's own `http`. Its parameters are loosely typed, so that it needs the types of neither. */
export interface AgletsMiddleware {
  (request: object, response: object, next: () => void): void;
  /** Stop it before the application, whose `close` would wait for the requests that tunnels keep open. */
  readonly server: AgletServer;
}

/**
 * Run an aglet server that is reached through your web application, and has no public port of its own.
 * It takes POSTs of type `application/x-atp` and `GET /.well-known/aglets`, and passes all else on.
 *
 * @example
 * app.use(await agletsMiddleware({ data: './.aglets', advertise: 'https://example.org/aglets' }));
 */
export async function agletsMiddleware(options: MiddlewareOptions): Promise<AgletsMiddleware> {
  if (!options.advertise || !isTunnelled(parseAtpAddress(options.advertise))) {
    throw new IllegalArgumentException(
      'Give `advertise` the public http(s):// address of this application, such as https://example.org/aglets.',
    );
  }
  let entrance = {};
  const mount = (handler: object): void => {
    entrance = handler;
  };
  const server = await startWithConsole({ ...checkOptions(options), mount });
  return Object.assign(entrance, { server }) as AgletsMiddleware;
}
