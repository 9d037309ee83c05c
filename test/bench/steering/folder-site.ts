import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';

/** Serves a folder on loopback, and notes when each HTML file is fetched. */
export class FolderSite {
  /** The times, by file. */
  readonly visits = new Map<string, number[]>();
  readonly #folder: string;
  readonly #server = http.createServer((request, response) => this.#answer(request, response));

  constructor(folder: string) {
    this.#folder = folder;
  }

  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/`;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #answer({ url = '/' }: http.IncomingMessage, response: http.ServerResponse): void {
    const file = new URL(url, 'http://site').pathname.slice(1) || 'index.html';
    const place = path.join(this.#folder, file);
    if (!file.endsWith('.html') || !fs.existsSync(place)) return void response.writeHead(404).end();
    this.visits.set(file, [...(this.visits.get(file) ?? []), Date.now()]);
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(fs.readFileSync(place));
  }
}
