import { asServed } from './territory.ts';

/** A page, or a folder with all that is in it, that the indexer's operator has removed. */
export interface Block {
  url: string;
  isFolder: boolean;
  /** In ISO 8601. */
  at: string;
}

/** Tells the URLs that these blocks cover, however a host spells them. */
export function blockedBy(blocks: Omit<Block, 'at'>[]): (url: string) => boolean {
  if (blocks.length === 0) return () => false;
  const pages = new Set(blocks.map(({ url }) => asServed(url)));
  const folders = blocks.filter(({ isFolder }) => isFolder).map(({ url }) => asServed(url));
  return (url) => {
    const served = asServed(url);
    return pages.has(served) || folders.some((folder) => served.startsWith(folder));
  };
}

/** Blocks are kept by this, since only the sites of one origin can share a page. */
export function rootOf(url: string): string {
  return new URL('/', url).href;
}
