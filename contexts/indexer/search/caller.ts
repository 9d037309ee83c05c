import { isIP } from 'node:net';
import type { Request } from 'express';
import { isLoopback, networkOf } from '../../../atp/addresses/network.ts';

const PROXY_HEADERS = ['forwarded', 'x-forwarded-for', 'x-forwarded-host', 'x-forwarded-proto', 'x-real-ip', 'via'];

/**
 * Whose rate limit a request counts against. Undefined for a program on this machine, which has none.
 * `ip` comes from `X-Forwarded-For` only as far as the application's 'trust proxy' believes that.
 */
export function callerOf({ socket, headers, ip }: Pick<Request, 'socket' | 'headers' | 'ip'>): string | undefined {
  const peer = socket.remoteAddress ?? '';
  if (isLoopback(peer) && !PROXY_HEADERS.some((name) => name in headers)) return undefined;
  return networkOf(clientAddressOf({ socket, ip }));
}

export function clientAddressOf({ socket, ip = '' }: Pick<Request, 'socket' | 'ip'>): string {
  return isIP(ip) ? ip : (socket.remoteAddress ?? '');
}
