import { BlockList, isIP, isIPv6 } from 'node:net';
import type { Request } from 'express';
import { isLoopback, networkOf } from '../../../atp/addresses/network.ts';

const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto', 'x-real-ip', 'via'];
/** What a program on this machine calls it. A proxy that passes on its client's `Host` sends another name. */
const LOOPBACK_HOST = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])(:\d+)?$/i;

/** Narrower than the addresses that a public site may not name: 6to4, Teredo and NAT64 bring clients from the Internet. */
const INNER_NETWORKS = new BlockList();
for (const range of [
  ...['127.0.0.0/8', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '169.254.0.0/16'],
  ...['::1/128', 'fc00::/7', 'fe80::/10'],
]) {
  const [network = '', bits] = range.split('/');
  INNER_NETWORKS.addSubnet(network, Number(bits), isIPv6(network) ? 'ipv6' : 'ipv4');
}

/**
 * Whose rate limit a request counts against. Undefined for a program on this machine, which has none.
 * `ip` comes from `X-Forwarded-For` only as far as the application's 'trust proxy' believes that.
 */
export function callerOf({ socket, headers, ip }: Pick<Request, 'socket' | 'headers' | 'ip'>): string | undefined {
  const peer = socket.remoteAddress ?? '';
  if (isLoopback(peer) && !PROXY_HEADERS.some((name) => name in headers)) return undefined;
  return networkOf(clientAddressOf({ socket, ip }));
}

/** Whether a request is known to come from a private or loopback address. */
export function isInsider(request: Pick<Request, 'socket' | 'headers' | 'httpVersion' | 'ips' | 'app'>): boolean {
  const { socket, headers, httpVersion, ips, app } = request;
  const peer = socket.remoteAddress ?? '';
  // These are the entries that named proxies vouch for. If there are more, their client was itself a proxy.
  const [client] = ips;
  if (client !== undefined)
    return isInner(client) && ips.length === String(headers['x-forwarded-for']).split(',').length;
  // An nginx that is told to add no header still shows itself by speaking HTTP/1.0.
  if (httpVersion === '1.0' || PROXY_HEADERS.some((name) => name in headers)) return false;
  if (isLoopback(peer)) return LOOPBACK_HOST.test(headers.host ?? '');
  return isInner(peer) && !app.get('trust proxy fn')(peer, 0);
}

function isInner(address: string): boolean {
  return isIP(address) !== 0 && INNER_NETWORKS.check(address, isIPv6(address) ? 'ipv6' : 'ipv4');
}

export function clientAddressOf({ socket, ip = '' }: Pick<Request, 'socket' | 'ip'>): string {
  return isIP(ip) ? ip : (socket.remoteAddress ?? '');
}
