import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Resolver } from '../../atp/addresses/private-addresses.ts';

export type Answer = { status?: number; type?: string; location?: string; body?: string } | 'silent';

/** Every name leads to loopback, and no query is sent. Loopback plays a public address, unless a test says otherwise. */
export function standInResolver(isPrivate = () => false): Resolver {
  return { resolve: async () => [{ address: '127.0.0.1', family: 4 }], isPrivate };
}

/** One listener on loopback that plays any number of sites, by name. What it has no answer for is a 404. */
export async function standInSites(answer: (name: string, path: string, port: number) => Answer | undefined) {
  const server = http.createServer(({ headers, url = '' }, response) => {
    const given = answer(headers.host?.split(':')[0] ?? '', url, port) ?? { status: 404 };
    if (given === 'silent') return;
    const { location, status = location ? 301 : 200, type = 'text/html; charset=utf-8', body = '' } = given;
    response.writeHead(status, { 'content-type': type, ...(location && { location }) }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return { port, server, close: () => server.close().closeAllConnections() };
}
