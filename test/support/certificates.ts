import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { createSecureContext } from 'node:tls';
import { needs } from './needs.ts';
import { scratchFolder } from './scratch.ts';

export const needsOpenssl = () => needs(spawnSync('openssl', ['version']).status === 0, 'openssl');

/** A new authority and a certificate from it, as files. With 0 `days`, it expires within a second. */
export function newCertificate({ names = 'IP:127.0.0.1,DNS:localhost', days = 2 } = {}) {
  const cwd = scratchFolder({ 'names.cnf': `subjectAltName=${names}` });
  const openssl = (line: string) => execFileSync('openssl', line.split(' '), { cwd, stdio: 'pipe' });
  const request = 'req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes';
  openssl(`${request} -x509 -days 2 -subj /CN=${path.basename(cwd)} -keyout ca.key -out ca.pem`);
  openssl(`${request} -subj /CN=server -keyout key.pem -out request.pem`);
  openssl(
    `x509 -req -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -days ${days} -extfile names.cnf -out cert.pem`,
  );
  const [ca, cert, key] = ['ca', 'cert', 'key'].map((name) => path.join(cwd, `${name}.pem`));
  const serving = createSecureContext({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) });
  return { ca, cert, key, serving, authorities: [fs.readFileSync(ca, 'utf8')] };
}
