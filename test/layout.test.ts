import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { build } from 'esbuild';
import { packageFile } from '../contexts/common/package-files.ts';

// The linter finds import cycles. This holds each folder to what it may import.

const root = packageFile('.');

function sourcesIn(folder: string) {
  const names = fs.readdirSync(path.join(root, folder), { recursive: true }) as string[];
  return names.filter((name) => name.endsWith('.ts')).map((name) => path.join(root, folder, name));
}

/** For each import, type imports too: the top-level folder that it leads to, or the name of the package. */
function importsOf(folder: string) {
  const targets = sourcesIn(folder).flatMap((file) => {
    const statements = fs
      .readFileSync(file, 'utf8')
      .matchAll(/(?:^(?:import|export|\}).* from |^import |\bimport\()'([^']+)'/gm);
    return Array.from(statements, ([, name]) =>
      name.startsWith('.') ? `${path.relative(root, path.resolve(file, '..', name)).split(path.sep)[0]}/` : name,
    );
  });
  return [...new Set(targets)].sort();
}

const foldersAmong = (imports: string[]) => imports.filter((name) => name.endsWith('/'));

describe('the layout', () => {
  it('keeps lib free of Node and of the other folders, so that it runs in the sandbox', () => {
    expect(importsOf('lib')).to.deep.equal(['lib/']);
  });

  it('keeps atp ignorant of running aglets', () => {
    expect(['atp/', 'lib/']).to.include.members(foldersAmong(importsOf('atp')));
  });

  it('lets contexts import lib and atp, and no sample', () => {
    expect(foldersAmong(importsOf('contexts'))).to.deep.equal(['atp/', 'contexts/', 'lib/']);
  });

  it("holds the samples to the public API, as a stranger's aglets are", () => {
    const imports = importsOf('sample-aglets');
    expect(imports).to.include('aglets');
    expect(['aglets', 'sample-aglets/']).to.include.members(imports);
  });

  it('puts nothing of the host into the kernel of a realm', async () => {
    const entryPoints = ['contexts/runtime/domains/guest/kernel.ts'];
    const { metafile } = await build({ entryPoints, absWorkingDir: root, bundle: true, write: false, metafile: true });
    const strangers = Object.keys(metafile.inputs).filter(
      (file) => !/^(lib|contexts\/runtime\/domains\/guest)\//.test(file),
    );
    expect(strangers).to.deep.equal([]);
  });
});
