import fs from 'node:fs/promises';
import path from 'node:path';

/** How many symbolic links one name may pass through. It also ends circles such as `en -> .`. */
const HOP_LIMIT = 8;
const NAME_LIMIT = 100_000;

/** The symbolic links in a tree, to tell the other names of a file. All paths are absolute. */
export class SymbolicLinks {
  readonly #targets = new Map<string, string[]>();
  readonly #links = new Map<string, Set<string>>();

  async add(link: string): Promise<void> {
    const targets = await targetsOf(link);
    this.delete(link);
    this.#targets.set(link, targets);
    for (const target of targets) this.#links.set(target, (this.#links.get(target) ?? new Set<string>()).add(link));
  }

  delete(link: string): void {
    for (const target of this.#targets.get(link) ?? []) {
      const links = this.#links.get(target);
      links?.delete(link);
      if (links?.size === 0) this.#links.delete(target);
    }
    this.#targets.delete(link);
  }

  /** After folders have moved, links may be gone or lead elsewhere. */
  async refresh(): Promise<void> {
    for (const link of [...this.#targets.keys()]) {
      await this.add(link);
      if (this.#targets.get(link)?.length === 0) this.delete(link);
    }
  }

  /** Whether a link leads to something inside this folder. */
  leadsInto(folder: string): boolean {
    for (const target of this.#links.keys()) if (target.startsWith(folder + path.sep)) return true;
    return false;
  }

  /** Its own name first. */
  namesOf(file: string): string[] {
    const names = new Set([file]);
    let newest = [file];
    for (let hop = 0; hop < HOP_LIMIT && newest.length > 0 && names.size < NAME_LIMIT; hop++) {
      newest = newest.flatMap((name) => this.#oneHopFrom(name)).filter((name) => !names.has(name));
      for (const name of newest) names.add(name);
    }
    return [...names];
  }

  #oneHopFrom(name: string): string[] {
    const names: string[] = [];
    for (let target = name; target !== path.dirname(target); target = path.dirname(target)) {
      for (const link of this.#links.get(target) ?? []) names.push(link + name.slice(target.length));
    }
    return names;
  }
}

/** What a link names, which may be missing or another link, and where it leads in the end. */
async function targetsOf(link: string): Promise<string[]> {
  const text = await fs.readlink(link).catch(() => undefined);
  if (text === undefined) return [];
  const named = path.resolve(path.dirname(link), text);
  const folder = await fs.realpath(path.dirname(named)).catch(() => path.dirname(named));
  const next = path.join(folder, path.basename(named));
  return [...new Set([next, await fs.realpath(link).catch(() => next)])];
}
