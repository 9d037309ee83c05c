import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { packageFile } from '../../contexts/common/package-files.ts';

const filesIn = (folder: string, ending: RegExp) =>
  fs
    .readdirSync(packageFile(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => ending.test(name))
    .map((name) => `${folder}/${name}`);
const textOf = (file: string) => fs.readFileSync(packageFile(file), 'utf8');
const isMissing = (file: string) => !fs.existsSync(packageFile(file));

const DOCS = filesIn('docs', /\.md$/);
const SOURCES = ['lib', 'atp', 'contexts', 'sample-aglets'].flatMap((folder) => filesIn(folder, /\.tsx?$/));
const MOST_WORDS = 30_000;

const proseOf = (file: string) => fs.readFileSync(file, 'utf8').replace(/^```.*?^```/gms, '');

/** As GitHub makes them. */
const anchorsOf = (file: string) =>
  Array.from(proseOf(file).matchAll(/^#+ (.*)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function brokenLinksIn(page: string) {
  const links = proseOf(packageFile(page)).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g);
  return Array.from(links).flatMap(([link, name, anchor]) => {
    const target = packageFile(name ? path.join(page, '..', name) : page);
    return fs.existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
  });
}

/** What these pages have in code spans that match. */
const spansIn = (pages: string[], pattern: RegExp) =>
  pages
    .flatMap((page) => proseOf(packageFile(page)).match(/`[^`]+`/g) ?? [])
    .flatMap((span) => span.slice(1, -1).match(pattern) ?? []);

describe('the manual', () => {
  it(`has at most ${MOST_WORDS} words outside the reference, examples included`, () => {
    const pages = ['README.md', ...DOCS.filter((page) => !page.startsWith('docs/reference/'))];
    expect(pages.flatMap((page) => textOf(page).match(/\S+/g) ?? []).length).to.be.at.most(MOST_WORDS);
  });

  it('links only to files and headings that exist', () => {
    expect(['README.md', 'sample-aglets/README.md', ...DOCS].flatMap(brokenLinksIn)).to.eql([]);
  });

  it('has every page in its contents', () => {
    const contents = textOf('docs/README.md');
    const unlisted = DOCS.filter((page) => !contents.includes(`(${path.relative('docs', page)})`));
    expect(unlisted).to.eql(['docs/README.md']);
  });

  it('names only source paths that exist', () => {
    const paths = spansIn(DOCS, /^(?:lib|atp|contexts|sample-aglets|test)\/[\w./-]*$/);
    expect(paths).not.to.be.empty;
    expect(paths.filter(isMissing)).to.eql([]);
  });

  it('names only classes that exist, where it leads through the code', () => {
    const declared = new Set(SOURCES.flatMap((file) => textOf(file).match(/(?<=\b(?:class|interface) )\w+/g) ?? []));
    const named = spansIn(['docs/internals/architecture.md'], /^[A-Z][a-z]\w*/);
    expect(named).not.to.be.empty;
    expect(named.filter((name) => !declared.has(name) && !(name in globalThis))).to.eql([]);
  });

  it('has every page that the source refers to', () => {
    const pages = [...SOURCES, ...filesIn('test', /\.ts$/)].flatMap(
      (file) => textOf(file).match(/\bdocs\/[\w/-]+\.md\b/g) ?? [],
    );
    expect(pages.filter(isMissing)).to.eql([]);
  });
});
