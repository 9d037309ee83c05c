import type { AgletID } from '../../../lib/aglet-id.ts';
import type { AgletProxy } from '../../../lib/aglet-proxy.ts';
import { IllegalStateException } from '../../../lib/exceptions.ts';
import type { Destination } from '../../../lib/ticket.ts';
import type { AgletServer } from '../../server/aglet-server.ts';
import { checkOptions } from '../../server/options/checks.ts';
import type { ServerOptions } from '../../server/server-options.ts';
import { startWithConsole } from '../console/start-with-console.ts';

let isTaken = false;
let server: AgletServer | undefined;

/** The one server of a process, for programs ported from Java. With `startServer` a program can have several. */
export const AgletRuntime = {
  async init(options: ServerOptions): Promise<AgletServer> {
    if (isTaken) throw new IllegalStateException('AgletRuntime.init works once. For more servers, use startServer.');
    isTaken = true;
    try {
      server = await startWithConsole(checkOptions(options));
      return server;
    } finally {
      isTaken = server !== undefined;
    }
  },

  getAgletRuntime(): AgletServer {
    if (!server) throw new IllegalStateException('There is no runtime yet. First: await AgletRuntime.init({ data }).');
    return server;
  },
};

/** Work with other servers through `AgletRuntime`'s. They must trust its id. */
export const Aglets = {
  /** `codeBase` is the path of the aglet's file on this machine. */
  createAglet(
    address: Destination,
    codeBase: string,
    className: string | null = null,
    init?: unknown,
  ): Promise<AgletProxy> {
    return AgletRuntime.getAgletRuntime().getAgletContext().createAgletAt(address, codeBase, className, init);
  },

  getAgletProxies(address: Destination): Promise<AgletProxy[]> {
    return AgletRuntime.getAgletRuntime().getAgletContext().getAgletProxiesAt(address);
  },

  getAgletProxy(address: Destination, id: AgletID | string): AgletProxy {
    return AgletRuntime.getAgletRuntime().getAgletContext().getAgletProxy(address, id);
  },
};
