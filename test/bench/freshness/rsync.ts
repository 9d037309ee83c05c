import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { promisify } from 'node:util';
import { freePort } from '../../support/free-port.ts';
import { eventually, scratchFolder } from '../../support/scratch.ts';
import type { Entrant } from '../contest/contender.ts';
import { pagesIn } from '../contest/pages.ts';
import { cpuOfEndedChildren } from '../cpu.ts';

export const hasRsync = spawnSync('rsync', ['--version']).status === 0;

/** It only copies files, and extracts nothing. */
export const rsync: Entrant = {
  name: 'rsync -az',
  async start({ site, link, atEnd }) {
    const port = await freePort();
    // Started by root, the daemon would become a user who cannot read the scratch folder.
    const user = process.getuid?.() === 0 ? 'uid = 0\n' : '';
    const settings = `use chroot = no\nreverse lookup = no\nlog file = /dev/null\n${user}[site]\npath = ${site.root}\n`;
    const config = `--config=${scratchFolder({ 'rsyncd.conf': settings })}/rsyncd.conf`;
    const address = ['--address=127.0.0.1', `--port=${port}`];
    const daemon = spawn('rsync', ['--daemon', '--no-detach', ...address, config], { stdio: 'ignore' });
    atEnd(() => daemon.kill());
    await eventually(async () => {
      const socket = net.connect(port, '127.0.0.1');
      await once(socket, 'connect');
      socket.destroy();
    });
    const source = `rsync://127.0.0.1:${await link.reach('host', port)}/site/`;
    const copy = scratchFolder();
    return {
      pass: async () => void (await promisify(execFile)('rsync', ['-az', '--delete', source, copy])),
      pages: async () => pagesIn(copy),
      hostPid: daemon.pid,
      indexerCpu: cpuOfEndedChildren,
    };
  },
};
