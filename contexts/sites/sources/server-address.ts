const EXAMPLE = 'such as http://127.0.0.1:8080';

/** A site behind a web server. */
export interface ServerLocation {
  url: string;
  /** The address of its start page on that server. */
  start: URL;
}

/** Whether a site's `root` is the address of a web server. Any other is a folder. */
export function isServerAddress(root: string): boolean {
  return /^https?:\/\//i.test(root);
}

export function checkServerAddress(text: string): string {
  const url = isServerAddress(text) ? URL.parse(text) : null;
  if (!url) throw new Error(`"${text}" is not a web server's address. Give one ${EXAMPLE}`);
  if (url.username || url.password || url.search || url.hash) {
    throw new Error(`The address of the web server ${url.host} must hold no password or query. Give one ${EXAMPLE}`);
  }
  return text;
}

/** Where the web server has the site's start page: at the site's own path, unless `root` gives another. */
export function startPageAt(root: string, site: string): URL {
  const url = new URL(checkServerAddress(root));
  url.pathname = url.pathname === '/' ? new URL(site).pathname : url.pathname.replace(/\/?$/, '/');
  return url;
}
