import type { AgletServer } from '../../server/aglet-server.ts';
import { checkOptions } from '../../server/options/checks.ts';
import type { ServerOptions } from '../../server/server-options.ts';
import { startWithConsole } from '../console/start-with-console.ts';

export type { RuntimeEvent } from '../../runtime/core/events.ts';
export type {
  Eviction,
  OwnerUsage,
  PolicyInput,
  PolicySettingsInput,
} from '../../runtime/services/policy/public-types.ts';
export type { ServerContext } from '../../server/server-context.ts';
export { AgletRuntime, Aglets } from './aglet-runtime.ts';
export { type AgletsMiddleware, agletsMiddleware, type MiddlewareOptions } from './middleware.ts';
export type { AgletServer, ServerOptions };

/**
 * Run an aglet server inside your own program. The `aglets` command works on it too.
 *
 * @example
 * const server = await startServer({ data: './.aglets', port: 0 });
 * const proxy = await server.getAgletContext().createAglet('./hello.ts');
 * console.log(await proxy.sendMessage('greet'));
 * await server.stop();
 */
export async function startServer(options: ServerOptions): Promise<AgletServer> {
  return startWithConsole(checkOptions(options));
}
