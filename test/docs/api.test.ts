import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { builtFile, packageFile } from '../../contexts/common/package-files.ts';

const ENTRIES = {
  aglets: 'lib/index.d.ts',
  'aglets/server': 'contexts/server/index.d.ts',
  'aglets/testing': 'contexts/tools/testing/index.d.ts',
};

/** Of values and types alike, from a file of declarations as the compiler writes them. */
function exportsOf(file: string): string[] {
  const text = fs.readFileSync(file, 'utf8');
  const captures = (pattern: RegExp) => Array.from(text.matchAll(pattern), ([, capture]) => capture);
  return [
    ...captures(/^export (?:declare |abstract )*(?:class|const|function|interface|type) (\w+)/gm),
    ...captures(/^export (?:type )?\{(.+)\}/gm).flatMap((list) => list.match(/\w+(?=,| *$)/g) ?? []),
    ...captures(/^export (?:type )?\* from '(.+)\.[jt]s'/gm).flatMap((name) =>
      exportsOf(path.resolve(file, '..', `${name}.d.ts`)),
    ),
  ];
}

/** The names in the first column of that section's tables of exports. */
function documentedUnder(heading: string) {
  const sections = fs.readFileSync(packageFile('docs/reference/api.md'), 'utf8').split(/^## /m);
  const section = sections.find((each) => each.startsWith(`${heading}\n`)) ?? '';
  const rows = section.match(/^\| Export \|.*\n(\|.*\n)+/gm)?.flatMap((table) => table.split('\n')) ?? [];
  return rows.flatMap((row) => row.split('|')[1]?.match(/(?<=`)\w+(?=`)/g) ?? []);
}

describe('docs/reference/api.md', () => {
  for (const [entry, file] of Object.entries(ENTRIES)) {
    it(`has every export of ${entry} once, and nothing else`, () => {
      const exported = [...new Set(exportsOf(builtFile(file)))];
      expect(exported).not.to.be.empty;
      expect(documentedUnder(entry).sort()).to.eql(exported.sort());
    });
  }
});
