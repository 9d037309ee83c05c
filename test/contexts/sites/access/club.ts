import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

export const page = (title, body, head = '') => `<!doctype html><title>${title}</title>${head}<body>${body}</body>`;
const links = (...hrefs) => hrefs.map((href) => `<a href="${href}">${href}</a>`).join(' ');

export const home = (...more) => page('Rowing club', links('/regatta.html', '/fees.html', '/staff/pay.html', ...more));
export const SIGN_IN = page('Members', '<form><input name="who"><input type="password" name="word"></form>');
export const CLUB = {
  'index.html': home(),
  'regatta.html': page('Regatta', 'It starts at the weir.'),
  'fees.html': page('Fees', 'They are due in March.'),
  'staff/pay.html': page('Pay', `The purser earns doubloons. ${links('unlisted.html', '/unlisted.html')}`),
};
export const CLUB_PAGES = ['/', '/fees.html', '/regatta.html', '/staff/pay.html'];

export type Answer = [status: number, headers?: http.OutgoingHttpHeaders, body?: string];

/** A static web server for `root()`. Its `habit` may answer instead. */
export function folderServer(root: () => string) {
  const web = {
    habit: (_path: string, _request: http.IncomingMessage): Answer | undefined => undefined,
    requests: [] as http.IncomingMessage[],
    /** The requests since it was last called, such as "HEAD /a.html". */
    asked: () => web.requests.splice(0).map(({ method, url }) => `${method} ${url}`),
    server: http.createServer((request, response) => {
      web.requests.push(request);
      const { pathname } = new URL(request.url as string, 'http://localhost');
      const file = path.join(root(), pathname.replace(/\/$/, '/index.html'));
      const fromDisk = (): Answer => (fs.existsSync(file) ? [200, {}, fs.readFileSync(file, 'utf8')] : [404]);
      const [status, headers, body] = web.habit(pathname, request) ?? fromDisk();
      response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
    }),
  };
  return web;
}
