import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../../support/scratch.ts';
import type { BenchOptions } from '../options.ts';
import { generateSite } from './generated-site.ts';
import { fileOf, type Pages, pagesIn } from './pages.ts';

const GENERATED_PAGES = { full: 1200, quick: 60 };
const EDITED_PAGES = 12;
/** A host does not trust the timestamp of a younger file, and a web server's has whole seconds. */
const SETTLING_MS = 2100;
/** Only some contenders would read these, and so end with other pages. */
const GUIDES = ['robots.txt', 'sitemap.xml'];

/** A scratch copy of the site, which goes through a release and an edit. */
export class PublishedSite {
  readonly root = scratchFolder();
  /** Outside the root, so that it helps only the sitemap poller. Its addresses are relative. */
  readonly sitemap = path.join(scratchFolder(), 'sitemap.xml');
  /** What every contender should end with. */
  pages: Pages = new Map();
  readonly #folders: { old: string; new: string };

  constructor({ old, new: released, isQuick }: BenchOptions) {
    this.#folders =
      old && released ? { old, new: released } : generateSite(GENERATED_PAGES[isQuick ? 'quick' : 'full']);
  }

  /** Writes every file anew, as a deploy does. */
  publish(edition: 'old' | 'new'): Promise<void> {
    for (const name of fs.readdirSync(this.root)) fs.rmSync(path.join(this.root, name), { recursive: true });
    fs.cpSync(this.#folders[edition], this.root, { recursive: true, dereference: true });
    for (const guide of GUIDES) fs.rmSync(path.join(this.root, guide), { force: true });
    return this.#settle();
  }

  /** Adds a sentence to the first paragraph of some pages, evenly spread. */
  edit(): Promise<void> {
    const names = [...this.pages.keys()].sort();
    for (let number = 0; number < EDITED_PAGES; number++) {
      const file = fileOf(this.root, names[Math.floor((number * names.length) / EDITED_PAGES)]);
      const sentence = ` This sentence is correction number ${number + 1}.`;
      fs.writeFileSync(file, fs.readFileSync(file, 'latin1').replace(/<\/p>|$/i, `${sentence}$&`), 'latin1');
    }
    return this.#settle();
  }

  async #settle(): Promise<void> {
    const settled = sleep(SETTLING_MS);
    this.pages = pagesIn(this.root);
    if (this.pages.size === 0) throw new Error('The site has no index.html to start from.');
    const entries = [...this.pages.keys()].map((name) => {
      const { mtime } = fs.statSync(fileOf(this.root, name));
      return `<url><loc>${name}</loc><lastmod>${mtime.toISOString().slice(0, 19)}Z</lastmod></url>`;
    });
    fs.writeFileSync(this.sitemap, `<urlset>${entries.join('\n')}</urlset>`);
    await settled;
  }
}
