import type { Dispatcher } from 'undici';
import { type HttpProxy, hostOf } from '../connections/proxy-settings.ts';
import { explainTls } from '../connections/tls.ts';

/** The proxy did not pass a request on, so nothing is known of the server behind it. */
export class ProxyError extends Error {}

export function proxyFailure({ origin, variable }: HttpProxy, fault: string): ProxyError {
  return new ProxyError(`the proxy ${origin}, which ${variable} names, ${fault}`);
}

export function proxyUnreachable(proxy: HttpProxy, error: NodeJS.ErrnoException): ProxyError {
  const reason = explainTls(error, hostOf(new URL(proxy.origin)))?.replace(/\.$/, '') ?? error.code ?? error.message;
  return proxyFailure(proxy, `cannot be used: ${reason}`);
}

export function proxyRefusal(proxy: HttpProxy, status: number, host: string): ProxyError {
  if (status === 401 || status === 407)
    return proxyFailure(proxy, `answered ${status}: check the user name and password in that variable`);
  return proxyFailure(proxy, `answered ${status} for ${host}: have it allow that host, or add the host to NO_PROXY`);
}

/** Tells a proxy's own error page from the server's: by RFC 9209, and by the marks of Squid and Tinyproxy. */
export function isFromProxy({ statusCode, headers }: Dispatcher.ResponseData): boolean {
  const isMarked =
    'x-squid-error' in headers ||
    /;\s*error=/.test(String(headers['proxy-status'])) ||
    String(headers.server).startsWith('tinyproxy');
  return statusCode === 407 || (statusCode >= 400 && isMarked);
}
