import { fork } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '../../support/free-port.ts';
import { hasNginx, Nginx } from '../../support/nginx.ts';
import type { PublishedSite } from './published-site.ts';

export const SITEMAP_NAME = 'sitemap-for-pollers.xml';
export const WEB_SERVER_NAME = hasNginx ? 'nginx' : 'a web server in Node (nginx is not installed)';

export interface WebServer {
  port: number;
  pid: number | undefined;
  close(): Promise<unknown>;
}

/** Serves the site with gzip and entity tags, from a process of its own. `$host` in its root is the name asked for. */
export async function startWebServer({ root, sitemap }: Pick<PublishedSite, 'root' | 'sitemap'>): Promise<WebServer> {
  const port = await freePort();
  if (!hasNginx) {
    const child = fork(new URL('web-server-process.ts', import.meta.url), [`${port}`, root, sitemap]);
    await once(child, 'message');
    return { port, pid: child.pid, close: async () => child.kill() };
  }
  const nginx = new Nginx(`server {
    listen 127.0.0.1:${port}; root "${root}"; location = /${SITEMAP_NAME} { alias "${sitemap}"; }
    types { text/html html htm; text/xml xml; } gzip on; gzip_types text/xml; absolute_redirect off;
  }`);
  await nginx.start();
  return { port, pid: nginx.pid, close: () => nginx.kill() };
}
