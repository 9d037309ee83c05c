import { pack } from '../../contexts/sites/digests/packing.ts';
import { serializeContent, versionOf } from '../../contexts/sites/digests/version.ts';
import type { ServedSite } from '../../contexts/sites/site-calls.ts';
import type { Digest } from '../../lib/digest.ts';
import type { ChangedUrls, FreshnessOffer, PageContent, PageReading } from '../../lib/services/site.ts';

/** Stands in for the site service, whose threads and files no seed could order. Digests are packed by the real code. */
export class MemorySite implements ServedSite {
  readonly url = 'https://example.org/';
  readonly pages = new Map<string, PageContent>();
  readonly #versions = new Map<string, PageContent>();
  /** The URL of each edit. A cursor is a position in it. */
  readonly #edits: string[] = [];
  readonly listeners = new Set<() => void>();

  /** Without `text`, the page is removed. */
  edit(name: string, text?: string): void {
    const url = this.url + name;
    if (text === undefined) this.pages.delete(url);
    else {
      const content = { title: name, description: '', text, links: [] };
      this.pages.set(url, content);
      this.#versions.set(versionOf(content), content);
    }
    this.#edits.push(url);
    for (const notify of this.listeners) notify();
  }

  async survey(): Promise<void> {}

  async confirm(): Promise<void> {}

  async negotiate(delayMs: number): Promise<FreshnessOffer> {
    return { delayMs, isLive: true };
  }

  listen(notify: () => void): () => void {
    this.listeners.add(notify);
    return () => void this.listeners.delete(notify);
  }

  async changedSince(cursor: string): Promise<ChangedUrls> {
    return { urls: [...new Set(this.#edits.slice(Number(cursor)))], cursor: String(this.#edits.length), remaining: 0 };
  }

  async read(urls: string[]): Promise<PageReading[]> {
    return urls.map((url) => {
      const content = this.pages.get(url);
      if (!content) return { url, status: 'absent', reason: 'missing' };
      return { url, status: 'page', version: versionOf(content), size: serializeContent(content).length };
    });
  }

  async getContents(versions: string[]): Promise<PageContent[]> {
    return versions.map((version) => this.#versions.get(version) as PageContent);
  }

  async pack(digest: Digest): Promise<Uint8Array> {
    return pack(digest, this.#versions, { contents: this.#versions, twins: new Map() });
  }
}
