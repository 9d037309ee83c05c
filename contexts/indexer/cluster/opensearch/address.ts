/** Where an index is, as read from `http://user:password@host:9200/NAME`. */
export interface EngineAddress {
  origin: string;
  /** The alias that is searched. */
  name: string;
  auth?: { username: string; password: string };
}

const DEFAULT_NAME = 'aglets';
const FORM = 'Write it as http://user:password@host:9200/NAME, with % escapes for any / ? # or % in the password.';

/** Its errors quote nothing of the URL, since a mistake may have put the password in any part. */
export function parseAddress(text: string): EngineAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`The search URL is not an http(s) URL. ${FORM}`);
  if (url.search || url.hash) throw new Error(`The search URL has a query or a fragment. ${FORM}`);
  const name = url.pathname.replace(/^\/|\/$/g, '') || DEFAULT_NAME;
  if (!/^[a-z0-9][a-z0-9_-]{0,99}$/.test(name)) {
    throw new Error(
      `The name in the search URL must be up to 100 of a-z, 0-9, - and _, and begin with a letter or digit. ${FORM}`,
    );
  }
  if (!url.username && !url.password) return { origin: url.origin, name };
  try {
    const auth = { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
    return { origin: url.origin, name, auth };
  } catch {
    throw new Error(`The user or password in the search URL has a % that begins no escape. ${FORM}`);
  }
}
