import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { build } from 'esbuild';
import { packageFile } from '../contexts/common/package-files.ts';

// Type imports count as any other: a reader has to follow them too.

const root = packageFile('.');
const FLOORS = ['common', 'runtime', 'sites', 'server', 'indexer', 'tools'];

/** Each import in a folder. `to` is a path from the root, or the name of a package. */
function importsIn(folder: string) {
  const names = fs.readdirSync(path.join(root, folder), { recursive: true }) as string[];
  const files = names.filter((name) => /\.tsx?$/.test(name)).map((name) => [folder, ...name.split(path.sep)].join('/'));
  return files.flatMap((from) => {
    const statements = fs
      .readFileSync(path.join(root, from), 'utf8')
      .matchAll(/(?:^(?:import|export|\}).* from |^import |\bimport\()'([^']+)'/gm);
    return Array.from(statements, ([, name]) => ({
      from,
      to: name.startsWith('.') ? path.posix.join(from, '..', name) : name,
      isPackage: !name.startsWith('.'),
    }));
  });
}

/** The top-level folders and the packages that a folder imports. */
function importsOf(folder: string) {
  const targets = importsIn(folder).map(({ to, isPackage }) => (isPackage ? to : `${to.split('/')[0]}/`));
  return [...new Set(targets)].sort();
}

const foldersAmong = (imports: string[]) => imports.filter((name) => name.endsWith('/'));
const arrows = (imports: { from: string; to: string }[]) => imports.map(({ from, to }) => `${from} -> ${to}`);
const foldersIn = (folder: string) =>
  fs
    .readdirSync(path.join(root, folder), { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? entry.name : []));

/** The imports of `target` from the rest of `folder`. */
function importsInto(target: string, folder: string) {
  expect(importsIn(target)).to.not.be.empty;
  const isInside = (file: string) => file.startsWith(`${target}/`);
  return arrows(importsIn(folder).filter(({ from, to }) => isInside(to) && !isInside(from)));
}

/** The imports that are part of a cycle among the files and folders that lie side by side in any one folder. */
function cyclesAmong(imports: { from: string; to: string }[]) {
  const steps = imports.map((each) => {
    const [from, to] = [each.from.split('/'), each.to.split('/')];
    const depth = from.findIndex((name, index) => name !== to[index]) + 1;
    return { ...each, start: from.slice(0, depth).join('/'), end: to.slice(0, depth).join('/') };
  });
  const next = new Map<string, string[]>();
  for (const { start, end } of steps) next.set(start, [...(next.get(start) ?? []), end]);
  const leadsBack = ({ start, end }: (typeof steps)[number]) => {
    const reached = new Set([end]);
    for (const place of reached) for (const further of next.get(place) ?? []) reached.add(further);
    return reached.has(start);
  };
  return arrows(steps.filter(leadsBack));
}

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

  it('has six floors in contexts, and tests that mirror them', () => {
    expect(fs.readdirSync(path.join(root, 'contexts'))).to.have.members(FLOORS);
    const tested = FLOORS.flatMap((floor) =>
      foldersIn(`test/contexts/${floor}`).map((name) => `${floor}/${name}`),
    ).filter((folder) => !folder.endsWith('/aglets'));
    expect(foldersIn('test/contexts')).to.have.members(FLOORS);
    expect(tested.filter((folder) => !fs.existsSync(path.join(root, 'contexts', folder)))).to.deep.equal([]);
  });

  it('lets each floor import only those before it', () => {
    const floorOf = (file: string) => FLOORS.findIndex((floor) => file.startsWith(`contexts/${floor}/`));
    expect(arrows(importsIn('contexts').filter(({ from, to }) => floorOf(to) > floorOf(from)))).to.deep.equal([]);
  });

  for (const floor of FLOORS) {
    it(`has no cycle among the folders or files of ${floor}`, () => {
      expect(cyclesAmong(importsIn(`contexts/${floor}`))).to.deep.equal([]);
    });
  }

  it('would find a cycle between folders, though their files form none', () => {
    const there = { from: 'floor/a/one.ts', to: 'floor/b/two.ts' };
    const back = { from: 'floor/b/three.ts', to: 'floor/a/four.ts' };
    const aside = { from: 'floor/a/one.ts', to: 'floor/a/four.ts' };
    expect(cyclesAmong([there, back, aside])).to.deep.equal(arrows([there, back]));
  });

  it("keeps the runtime's core free of its services", () => {
    expect(importsInto('contexts/runtime/services', 'contexts/runtime/core')).to.deep.equal([]);
  });

  it('keeps the cluster and steering out of the rest of the indexer', () => {
    expect(importsInto('contexts/indexer/cluster', 'contexts/indexer')).to.deep.equal([]);
    expect(importsInto('contexts/indexer/steering', 'contexts/indexer')).to.deep.equal([]);
  });

  it("holds the samples to the public API, as a stranger's aglets are", () => {
    const imports = importsOf('sample-aglets');
    expect(imports).to.include('aglets');
    expect(['aglets', 'aglets/detector', 'sample-aglets/']).to.include.members(imports);
  });

  it('puts nothing of the host into the kernel of a realm, but the names on which they agree', async () => {
    const entryPoints = ['contexts/runtime/domains/guest/crossings.ts'];
    const { metafile } = await build({ entryPoints, absWorkingDir: root, bundle: true, write: false, metafile: true });
    const strangers = Object.keys(metafile.inputs).filter(
      (file) => !/^(lib|contexts\/runtime\/domains\/guest)\//.test(file),
    );
    expect(strangers).to.have.members([
      'contexts/runtime/bundler/realm-names.ts',
      'contexts/runtime/domains/outward-calls.ts',
      'contexts/runtime/domains/protocol.ts',
      'contexts/runtime/domains/query-text.ts',
    ]);
  });
});
