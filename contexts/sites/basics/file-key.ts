/**
 * What a URL shares with all others that a document root answers from the same name: those with another query
 * or other escapes, and those that differ only in what some file systems ignore.
 */
export function fileKeyOfUrl(url: string): string {
  const { pathname } = new URL(url);
  return fold(decode(pathname.endsWith('/') ? `${pathname}index.html` : pathname));
}

/** The key of the URLs behind `file`, which is a path below the root of `site`, with slashes. */
export function fileKeyOf(site: string, file: string): string {
  return fold(decode(new URL(site).pathname) + file);
}

function decode(urlPath: string): string {
  try {
    return decodeURIComponent(urlPath);
  } catch {
    return urlPath;
  }
}

function fold(name: string): string {
  return name.normalize().toLowerCase();
}
