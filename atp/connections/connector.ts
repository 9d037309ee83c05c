import { connect, isIP } from 'node:net';
import tls from 'node:tls';
import { type AtpAddress, isEncrypted, isTunnelled } from '../addresses/address.ts';
import type { AtpLimits } from '../limits.ts';
import { DialledTunnel } from '../tunnel/dialled-tunnel.ts';
import type { Connection } from './connection.ts';
import type { Route } from './http-exchange.ts';
import type { TlsSettings } from './tls.ts';

/** Begins a connection of the kind that the address names. It can be written to at once. */
export function openConnection(
  address: AtpAddress,
  { settings, lookup, limits }: { settings: TlsSettings; lookup: Route['lookup']; limits: AtpLimits },
): Connection {
  const { host, port } = address;
  const route = { lookup, secureContext: isEncrypted(address) ? settings.dialling : undefined };
  if (isTunnelled(address)) return new DialledTunnel(address, route, limits);
  if (!isEncrypted(address)) return connect({ host, port, lookup });
  // RFC 6066 allows no IP address as a server's name.
  return tls.connect({ host, port, servername: isIP(host) ? undefined : host, ...route });
}
