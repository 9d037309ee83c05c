import type { WatchRules } from './digest.ts';

/** Why the rules leave this URL out, if they do. An exclusion matches every spelling of a page. */
export function exclusionOf(url: string, { include = [], exclude = [] }: WatchRules): string | undefined {
  if (include.length + exclude.length === 0) return undefined;
  const path = comparable(url.slice(url.indexOf('/', url.indexOf('//') + 2)));
  const spellings = spellingsOf(path);
  const guesses = spellings.flatMap(guessesFor);
  const excluding = exclude.find((pattern) => isAmong(pattern, spellings, guesses));
  if (excluding !== undefined) return `the watch excludes ${excluding}`;
  const isIncluded = include.length === 0 || include.some((pattern) => isAmong(pattern, [path], [withIndex(path)]));
  return isIncluded ? undefined : `the watch includes only ${include.join(', ')}`;
}

/** Only a pattern that names a page in full is tried on the guesses: `*.html$` says nothing of `/about`. */
function isAmong(given: string, spellings: string[], guesses: string[]): boolean {
  const pattern = comparable(given);
  const isMatch = (path: string): boolean => matches(pattern, path);
  return spellings.some(isMatch) || (!pattern.includes('*') && guesses.some(isMatch));
}

/** A link may reach one page with doubled slashes, with a query, or by the name of its folder's index. */
function spellingsOf(path: string): string[] {
  const plain = path.replace(/^[^?]*/, (names) => names.replace(/\/{2,}/g, '/'));
  const byFolder = [plain, plain.replace(/[?;].*/, '')].map((each) =>
    each.replace(/^([^?]*\/)index\.html?(?=\?|$)/, '$1'),
  );
  return [...new Set([path, plain, plain.replace(/[?;].*/, ''), ...byFolder, ...byFolder.map(withIndex)])];
}

function withIndex(path: string): string {
  return path.replace(/^([^?]*\/)(?=\?|$)/, '$1index.html');
}

/** Web servers also answer for `about.html` or `about/` at `/about`, and for `dir/index.htm` at `dir/`. */
function guessesFor(path: string): string[] {
  if (/[.?]/.test(path.slice(path.lastIndexOf('/')))) return [];
  return path.endsWith('/')
    ? [`${path}index.htm`, path.slice(0, -1)]
    : [`${path}.html`, `${path}/`, `${path}/index.html`];
}

/** So that `/café/` and `/caf%C3%A9/` are the same path, however the accent is made. A broken escape spoils only its own character. */
function comparable(path: string): string {
  const decoded = path.replace(/%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi, (character) => {
    try {
      // These would be taken for a separator or an anchor.
      return /%(2f|3f|24)/i.test(character) ? character.toUpperCase() : decodeURIComponent(character);
    } catch {
      return character;
    }
  });
  return decoded.normalize();
}

/** Takes each piece between stars at its first place, so that no pattern can make it slow. */
function matches(pattern: string, path: string): boolean {
  const isAnchored = pattern.endsWith('$');
  const [first = '', ...rest] = (isAnchored ? pattern.slice(0, -1) : pattern).split('*');
  if (!path.startsWith(first)) return false;
  let position = first.length;
  for (const [index, piece] of rest.entries()) {
    const found = isAnchored && index === rest.length - 1 ? path.lastIndexOf(piece) : path.indexOf(piece, position);
    if (found < position) return false;
    position = found + piece.length;
  }
  return !isAnchored || position === path.length;
}

export function checkPathPattern(text: string): string {
  if (/^[/*]/.test(text)) return text;
  throw new Error("Give a path from the host's root, such as /drafts/ or '*.print.html$'.");
}
