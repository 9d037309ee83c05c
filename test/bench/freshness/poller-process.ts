// The leanest of pollers: it extracts text and links, keeps them in memory, and has no search index.
import { gunzipSync } from 'node:zlib';
import { Pool } from 'undici';
import { CONNECTIONS } from '../contest/contender.ts';
import { type Pages, type Reading, readPage } from '../contest/pages.ts';
import { SITEMAP_NAME } from '../contest/web-server.ts';

export type Method = keyof typeof METHODS;
export type Question = 'pass' | 'pages';

const METHODS = { 'Conditional GET': followLinks, 'Sitemap lastmod': followSitemap };

const [method, site] = process.argv.slice(2) as [Method, string];
const pool = new Pool(new URL(site).origin, { connections: CONNECTIONS });
const etags = new Map<string, string>();
const readings = new Map<string, Reading>();
let lastmods = new Map<string, string>();

async function get(name: string): Promise<{ bytes?: Buffer; isPage: boolean; isUnchanged: boolean }> {
  const headers = { 'accept-encoding': 'gzip', 'if-none-match': etags.get(name) };
  const reply = await pool.request({ method: 'GET', path: `/${name}`, headers });
  const body = Buffer.from(await reply.body.arrayBuffer());
  if (reply.statusCode !== 200) return { isPage: false, isUnchanged: reply.statusCode === 304 };
  etags.set(name, String(reply.headers.etag));
  const bytes = reply.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body;
  return { bytes, isPage: reply.headers['content-type'] === 'text/html', isUnchanged: false };
}

async function refresh(name: string): Promise<void> {
  const { bytes, isPage, isUnchanged } = await get(name);
  if (bytes && isPage) readings.set(name, readPage(site, name, bytes));
  else if (!isUnchanged) readings.delete(name);
}

/** Asks for all pages that it knows at once, and for others as links lead to them. */
async function followLinks(): Promise<void> {
  const met = new Set<string>();
  const visit = async (name: string): Promise<void> => {
    if (met.has(name)) return;
    met.add(name);
    await refresh(name);
    await Promise.all(readings.get(name)?.links.map(visit) ?? []);
  };
  await Promise.all(['', ...readings.keys()].map(visit));
}

async function followSitemap(): Promise<void> {
  const { bytes } = await get(SITEMAP_NAME);
  if (!bytes) return;
  const entries = bytes.toString().matchAll(/<loc>(.*?)<\/loc><lastmod>(.*?)<\/lastmod>/g);
  const listed = new Map([...entries].map(([, name, lastmod]) => [name, lastmod]));
  for (const name of readings.keys()) if (!listed.has(name)) readings.delete(name);
  await Promise.all([...listed.keys()].filter((name) => listed.get(name) !== lastmods.get(name)).map(refresh));
  lastmods = listed;
}

function pages(): Pages {
  return new Map([...readings].flatMap(([name, { words }]) => (words === undefined ? [] : [[name, words]])));
}

process.on('message', async (question: Question) => {
  if (question === 'pass') await METHODS[method]();
  process.send?.(question === 'pages' ? pages() : 'done');
});
process.on('disconnect', () => process.exit());
process.send?.('ready');
