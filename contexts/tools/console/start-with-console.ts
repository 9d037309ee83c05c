import { AgletServer } from '../../server/aglet-server.ts';
import type { MakeConsole } from '../../server/assembly.ts';
import type { Hooks } from '../../server/hooks.ts';
import type { Role } from '../../server/role.ts';
import type { ServerOptions } from '../../server/server-options.ts';
import { ConsoleEntrance } from './entrance.ts';
import type { MakeCalls } from './server/parts.ts';

const makeConsole: MakeConsole = (parts, isStopping) => {
  const loadCalls = async (): Promise<MakeCalls> => {
    const { allCalls } = await import('./calls/all.ts');
    return (hooks) => allCalls({ ...parts, ...hooks });
  };
  return new ConsoleEntrance(parts.store, loadCalls, isStopping);
};

/** A server as the command and `aglets/server` start it: with the console on its control port. */
export function startWithConsole(options: ServerOptions, role?: Role, hooks?: Hooks): Promise<AgletServer> {
  return AgletServer.start(options, makeConsole, role, hooks);
}
