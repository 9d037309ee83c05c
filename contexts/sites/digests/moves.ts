import type { PageContent } from '../../../lib/services/site.ts';

/** One file in two folders has the same text, but its relative links start `from` one folder, and `to` the other. */
export type Move = [from: string, to: string];

/** The folders that tell two URLs apart: `/v3/` and `/latest/` for `/v3/api/a.html` and `/latest/api/b.html`. */
export function moveBetween(fromUrl: string, toUrl: string): Move | undefined {
  const [from, to] = [foldersOf(fromUrl), foldersOf(toUrl)];
  while (from.length > 0 && from.at(-1) === to.at(-1)) {
    from.pop();
    to.pop();
  }
  return from.length > 0 && to.length > 0 ? [`${from.join('/')}/`, `${to.join('/')}/`] : undefined;
}

/** A guess at the page in its other folder. Edits mend what it gets wrong. */
export function moved(content: PageContent, move: Move | undefined): PageContent {
  if (!move) return content;
  const [from, to] = move;
  const links = content.links.map((link) => (link.startsWith(from) ? to + link.slice(from.length) : link));
  return { ...content, links: links.sort() };
}

/** The most that `moved` adds to the length of a page. */
export function growthBy(move: Move | undefined, { links }: PageContent): number {
  return move ? links.length * Math.max(move[1].length - move[0].length, 0) : 0;
}

function foldersOf(url: string): string[] {
  return url.replace(/\?.*/s, '').split('/').slice(0, -1);
}
