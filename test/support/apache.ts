import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freePort } from './free-port.ts';
import { needs } from './needs.ts';
import { eventually, writeFiles } from './scratch.ts';

const APACHE = '/usr/sbin/apache2';
const MODULES =
  'mpm_prefork authn_core authn_file authz_core authz_host authz_user auth_basic access_compat setenvif rewrite remoteip dir';

/** Call it first in a `describe`. It serves these files with Debian's Apache, which heeds every .htaccess. */
export function useApache() {
  needs(fs.existsSync(APACHE), `${APACHE} (apt-get install apache2-bin)`);
  const started: { child: ChildProcess; folder: string }[] = [];
  afterEach(async () => {
    for (const { child, folder } of started.splice(0)) {
      if (child.kill('SIGTERM')) await once(child, 'exit');
      fs.rmSync(folder, { recursive: true });
    }
  });

  return async (files: Record<string, string>) => {
    // Apache does not serve as root, so its user must be able to get here.
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'aglets-apache-'));
    fs.chmodSync(folder, 0o755);
    const [root, port] = [path.join(folder, 'www'), await freePort()];
    writeFiles(root, files);
    const settings = [
      ...MODULES.split(' ').map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`),
      ...[
        'ServerName localhost',
        `Listen 127.0.0.1:${port}`,
        'PidFile httpd.pid',
        'ErrorLog error.log',
        'User nobody',
        'Group nogroup',
      ],
      ...[`DocumentRoot ${root}`, `<Directory ${root}>`, 'AllowOverride All', 'Require all granted', '</Directory>'],
      // The host does not send this header, so it is taken for local.
      'RemoteIPHeader X-Test-Client',
    ];
    writeFiles(folder, { 'httpd.conf': settings.join('\n') });
    // It signals its whole process group when it stops.
    const child = spawn(APACHE, ['-d', folder, '-f', 'httpd.conf', '-D', 'FOREGROUND'], {
      stdio: 'inherit',
      detached: true,
    });
    started.push({ child, folder });
    const url = `http://127.0.0.1:${port}/`;
    await eventually(() => fetch(url, { method: 'HEAD' }), 10_000);
    return { url, root, asOutsider: { 'x-test-client': '198.51.100.7' } };
  };
}
