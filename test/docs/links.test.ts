import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { packageFile } from '../../contexts/common/package-files.ts';

const DOCS = fs
  .readdirSync(packageFile('docs'), { recursive: true, encoding: 'utf8' })
  .flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));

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

describe('the manual', () => {
  it('links only to files and headings that exist', () => {
    expect(['README.md', 'sample-aglets/README.md', ...DOCS].flatMap(brokenLinksIn)).to.eql([]);
  });

  it("has every page in the README's table", () => {
    const [, table] = proseOf(packageFile('README.md')).split('## Documentation');
    expect(DOCS.filter((page) => !table.includes(`(${page})`))).to.eql([]);
  });
});
