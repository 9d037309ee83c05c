import { Cell, useCell } from './cell.ts';

// Addresses live in the fragment, as in #/aglets/0123456789abcdef?filter=tour

const fragment = new Cell(location.hash);
addEventListener('hashchange', () => {
  fragment.value = location.hash;
});

/** @example <a href={linkTo(['aglets', id])}> */
export function linkTo(parts: string[], query: Record<string, string> = {}): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${parts.map(encodeURIComponent).join('/')}${search && `?${search}`}`;
}

export function goTo(parts: string[], query?: Record<string, string>): void {
  location.hash = linkTo(parts, query);
}

export function useLocation(): { parts: string[]; query: Record<string, string> } {
  return parse(useCell(fragment));
}

/** State that is kept in the address, so that a bookmark has it. Setting it adds nothing to the history. */
export function useParameter(name: string): [value: string, set: (value: string) => void] {
  const set = (value: string): void => {
    const { parts, query } = parse(location.hash);
    history.replaceState(null, '', linkTo(parts, { ...query, [name]: value }));
    fragment.value = location.hash;
  };
  return [useLocation().query[name] ?? '', set];
}

function parse(hash: string): { parts: string[]; query: Record<string, string> } {
  const [, path = '', search] = /^#\/([^?]*)\??(.*)/.exec(hash) ?? [];
  return {
    parts: path.split('/').filter(Boolean).map(decoded),
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
