import { readToken } from '../../server/monitoring/metrics.ts';
import { readTlsFiles } from '../../server/network/tls-files.ts';
import type { Settings } from './settings.ts';

/** Throws as a start or a reload would, if a file that the settings name cannot be used. */
export function checkNamedFiles({ tls, metrics }: Settings): void {
  readTlsFiles(tls);
  if (metrics.tokenFile !== undefined) readToken(metrics.tokenFile);
}
