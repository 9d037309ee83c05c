import { once } from 'node:events';
import http from 'node:http';
import type net from 'node:net';
import { io } from 'socket.io-client';
import { LINK_FRAGMENT, SIGN_IN_PATH, SOCKET_PATH } from '../../../../../contexts/tools/console/protocol.ts';

export const secretOf = (link: string) => link.split(LINK_FRAGMENT)[1];

export function exchange(link: string, headers: Record<string, string> = {}) {
  const { origin } = new URL(link);
  const options = { method: 'POST', agent: false, headers: { origin, 'content-type': 'application/json', ...headers } };
  return new Promise<{ status?: number; token?: string }>((resolve, reject) => {
    const request = http.request(origin + SIGN_IN_PATH, options, async (response) => {
      const text = (await response.toArray()).join('');
      resolve({ status: response.statusCode, ...(response.statusCode === 200 && JSON.parse(text)) });
    });
    request.on('error', reject).end(JSON.stringify({ secret: secretOf(link) }));
  });
}

/** The answer to a call, or why the socket was refused. */
export async function ask(
  link: string,
  token: unknown,
  headers: Record<string, string> = {},
  name = 'about',
  args = {},
) {
  const { origin } = new URL(link);
  const options = { path: SOCKET_PATH, transports: ['websocket'], forceNew: true, reconnection: false };
  const socket = io(origin, { ...options, auth: { token }, extraHeaders: { origin, ...headers } });
  try {
    await new Promise<void>((resolve, reject) => socket.on('connect', resolve).on('connect_error', reject));
    return await socket.emitWithAck('call', 1, name, args);
  } catch (error) {
    return (error as Error).message;
  } finally {
    socket.close();
  }
}

/** Listens on loopback until the test ends. */
export function useListeners() {
  const servers: net.Server[] = [];
  afterEach(() => {
    for (const server of servers.splice(0)) server.close();
  });
  return async (server: net.Server, port = 0) => {
    servers.push(server.listen(port, '127.0.0.1'));
    await once(server, 'listening');
    return (server.address() as net.AddressInfo).port;
  };
}
