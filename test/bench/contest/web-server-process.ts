// Stands in for nginx, and compresses at the level that it does by default.
import fs from 'node:fs';
import http from 'node:http';
import { gzipSync } from 'node:zlib';
import { fileOf } from './pages.ts';
import { SITEMAP_NAME } from './web-server.ts';

const [port, roots, sitemap] = process.argv.slice(2);

http
  .createServer(({ url = '/', headers }, response) => {
    const root = roots.replace('$host', new URL(`http://${headers.host}`).hostname);
    const file = url === `/${SITEMAP_NAME}` ? sitemap : fileOf(root, url.slice(1));
    const stats = file === sitemap || file.startsWith(root) ? fs.statSync(file, { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) return response.writeHead(404).end();
    const etag = `"${Math.floor(stats.mtimeMs)}-${stats.size}"`;
    if (headers['if-none-match'] === etag) return response.writeHead(304, { etag }).end();
    const type = /\.html?$/.test(file) ? 'text/html' : 'text/plain';
    response.writeHead(200, { etag, 'content-type': type, 'content-encoding': 'gzip' });
    return response.end(gzipSync(fs.readFileSync(file), { level: 1 }));
  })
  .listen(Number(port), '127.0.0.1', () => process.send?.('listening'));
process.on('disconnect', () => process.exit());
