import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { packageFile } from '../contexts/common/package-files.ts';
import { shellWord } from '../contexts/common/shell-word.ts';
import { Run } from './support/command.ts';
import { needs } from './support/needs.ts';
import { shell, TSC, userEnvironment } from './support/project.ts';
import { eventually, rejectionOf, scratchFolder, writeFiles } from './support/scratch.ts';

// `npm run test:install`: installs the package as a stranger would. It needs a registry, so `npm test` leaves it out.

const root = packageFile('.');

const PROGRAM = `
import { type AgletProxy, Message } from 'aglets';
import { startServer } from 'aglets/server';
import { TestNetwork } from 'aglets/testing';

const hello = 'node_modules/aglets/sample-aglets/hello.ts';
const server = await startServer({ data: 'data', port: 0 });
const proxy: AgletProxy = await server.getAgletContext().createAglet(hello);
const places = await proxy.sendMessage<string[]>(new Message('places'));
await server.stop();

const network = await TestNetwork.start();
const guest = await network.host('host1').create(hello);
console.log(places.length, await guest.sendMessage('places'));
await network.stop();
`;

const MISTAKES = `
// @ts-expect-error
import type {} from 'aglets/dist/lib/host-link.js';
import type { Parcel } from 'aglets';
import type { ServerOptions } from 'aglets/server';
import type { TestHost } from 'aglets/testing';

// @ts-expect-error
export const options: ServerOptions = { data: 'data', port: 'any' };
// @ts-expect-error
export type Internal = TestHost['close'];
// @ts-expect-error
export type AlsoInternal = Parcel['handle'];
`;

const DETECTOR = `
import { ChangeDetector, type SelectedPage } from 'aglets/detector';

export default class Titles extends ChangeDetector {
  override select = { titles: 'title' };

  override extract({ selected }: SelectedPage<{ titles: string }>) {
    // @ts-expect-error
    this.orders.nonsense;
    return { title: selected.titles.join() };
  }
}
`;

const STRICT = {
  target: 'es2022',
  module: 'nodenext',
  types: [],
  strict: true,
  exactOptionalPropertyTypes: true,
  noUncheckedIndexedAccess: true,
  verbatimModuleSyntax: true,
  skipLibCheck: false,
};

/** A PATH with Node, npm, git and what they call, and no compiler, make or Python. */
function barePath(searched = process.env.PATH) {
  const folder = scratchFolder();
  for (const name of ['node', 'npm', 'git', 'sh', 'env', 'basename', 'sed', 'uname']) {
    const program = execFileSync('sh', ['-c', `command -v ${name}`], {
      encoding: 'utf8',
      env: { PATH: searched },
    }).trim();
    fs.symlinkSync(program, path.join(folder, name));
  }
  return folder;
}

/** What a fresh clone would hold if the work in progress were committed. */
async function freshClone() {
  const folder = scratchFolder();
  const names = (await shell('git ls-files -z --cached --others --exclude-standard', root)).split('\0');
  for (const name of names.filter((each) => each && fs.existsSync(packageFile(each)))) {
    fs.cpSync(packageFile(name), path.join(folder, name));
  }
  return folder;
}

const PATH = barePath();

/** Each way gives what to put after `npm install`. */
const WAYS = {
  async 'the tarball'() {
    const clone = await freshClone();
    writeFiles(clone, { 'dist/stale.js': '', 'dist/.built': '' });
    const [{ filename }] = JSON.parse(await shell('npm pack --json', clone, PATH));
    return { source: clone, spec: shellWord(path.join(clone, filename)), globally: '--global' };
  },
  async git() {
    const clone = await freshClone();
    const author = '-c user.name=test -c user.email=test@example.org -c commit.gpgsign=false';
    await shell(`git init -q && git add -A && git ${author} commit -q -m Snapshot`, clone);
    return { source: clone, spec: shellWord(`git+${pathToFileURL(clone)}`), globally: '--global --install-links' };
  },
};

/** Starts `aglets up` with the command that is installed in that project, and searches for a page and for an edit. */
async function expectUpToWork(project: string, node = process.execPath) {
  const site = scratchFolder({ 'index.html': '<title>Harbour</title>The ferry leaves at nine.' });
  const command = path.join(project, 'node_modules/.bin/aglets');
  const run = new Run(['up', site, '--port', '0'], { cwd: scratchFolder(), env: userEnvironment }, command, node);
  try {
    const [, search] = await run.untilPrinted(/Search +(\S+).*Ctrl-C/s);
    const totalFor = async (word: string) => (await (await fetch(`${search}api/search?q=${word}`)).json()).total;
    expect(await totalFor('ferry')).to.equal(1);
    writeFiles(site, { 'index.html': '<title>Harbour</title>The catamaran leaves at ten.' });
    await eventually(async () => expect(await totalFor('catamaran')).to.equal(1));
  } finally {
    await run.kill();
  }
  expect(run.status).to.equal(0);
}

for (const major of [22, 24]) {
  describe(`the package, on Node ${major}`, function () {
    this.timeout(600_000);
    const prefix = process.env[`AGLETS_NODE_${major}`] ?? `/opt/node-${major}`;
    const bin = path.join(prefix, 'bin');
    needs(fs.existsSync(bin), `Node ${major} (micromamba create -p ${prefix} -c conda-forge nodejs=${major})`);

    for (const [way, prepare] of Object.entries(WAYS)) {
      it(`installs from ${way}, and makes a folder searchable`, async () => {
        const project = scratchFolder({ 'package.json': '{}' });
        const command = `node --version && npm install ${(await prepare()).spec}`;
        const printed = await shell(command, project, barePath(bin + path.delimiter + process.env.PATH));
        expect(printed).to.match(new RegExp(`^v${major}\\.`));
        await expectUpToWork(project, path.join(bin, 'node'));
      });
    }
  });
}

for (const [way, prepare] of Object.entries(WAYS)) {
  describe(`the package, installed from ${way}`, function () {
    this.timeout(600_000);
    const project = scratchFolder({ 'package.json': '{ "type": "module" }' });
    const prefix = scratchFolder();
    const commandFolders = { local: path.join(project, 'node_modules/.bin'), global: path.join(prefix, 'bin') };
    let source: string;

    before(async () => {
      const prepared = await prepare();
      source = prepared.source;
      await shell(`npm install ${prepared.spec}`, project, PATH);
      await shell(
        `npm install ${prepared.globally} --prefix ${shellWord(prefix)} ${prepared.spec}`,
        scratchFolder(),
        PATH,
      );
      fs.rmSync(source, { recursive: true });
    });

    it('holds the samples, no stale file and no path of this machine', () => {
      const installed = path.join(project, 'node_modules/aglets');
      const files = (fs.readdirSync(installed, { recursive: true }) as string[]).filter(
        (name) => !name.startsWith('node_modules') && fs.statSync(path.join(installed, name)).isFile(),
      );
      expect(files)
        .to.include.members(['sample-aglets/hello.ts', 'docs/guide/students/writing-aglets.md'])
        .and.not.include('dist/stale.js');
      const paths = [root, source, path.join(os.homedir(), '.npm')];
      const telltales = files.filter((name) => {
        const text = fs.readFileSync(path.join(installed, name), 'utf8');
        return paths.some((each) => text.includes(each));
      });
      expect(telltales).to.deep.equal([]);
    });

    it('serves a strictly typed program that has installed nothing else', async () => {
      const tsconfig = JSON.stringify({ compilerOptions: STRICT });
      writeFiles(project, {
        'program.ts': PROGRAM,
        'mistakes.ts': MISTAKES,
        'titles.ts': DETECTOR,
        'tsconfig.json': tsconfig,
      });
      expect(await shell(`${TSC} && node program.js`, project, PATH)).to.equal("1 [ 'atp://host1:4434/' ]\n");
    });

    it('makes a folder searchable', () => expectUpToWork(project));

    for (const [scope, bin] of Object.entries(commandFolders)) {
      const pathWithCommand = bin + path.delimiter + PATH;

      it(`runs the demo through the ${scope} command`, async () => {
        expect(await shell('aglets demo', scratchFolder(), pathWithCommand)).to.include('cafe.html\n     A quokka');
      });

      it(`serves the console through the ${scope} command`, async () => {
        const data = scratchFolder();
        const env = { ...userEnvironment, PATH: pathWithCommand, AGLETS_DATA: data };
        const server = spawn('aglets', ['indexer', '--port', '0'], { env, stdio: 'ignore' });
        const ended = once(server, 'close');
        try {
          const command = `aglets console --json --data ${shellWord(data)}`;
          const { url } = JSON.parse(await eventually(() => shell(command, data, pathWithCommand)));
          const page = await (await fetch(url)).text();
          const parts = Array.from(page.matchAll(/(?:src|href)="([^"]+)"/g), ([, name]) => new URL(name, url));
          expect(parts.map(({ pathname }) => path.extname(pathname))).to.include.members(['.js', '.css']);
          for (const part of parts) {
            const answer = await fetch(part);
            expect(answer.status, part.href).to.equal(200);
            expect(await answer.text(), part.href).not.to.be.oneOf(['', page]);
          }
        } finally {
          server.kill();
          await ended;
        }
      });

      it(`makes an aglet with the ${scope} command, which runs at once and passes its test`, async () => {
        const folder = path.join(scope === 'local' ? project : scratchFolder(), 'scout');
        await shell('aglets new scout', path.dirname(folder), pathWithCommand);
        const linked = () => fs.realpathSync(path.join(folder, 'node_modules/aglets'));
        const installation = linked();
        expect(fs.realpathSync(path.join(bin, 'aglets'))).to.include(installation);

        expect(await shell('npm start', folder, PATH)).to.include('Hosts visited: 2');
        expect(await shell('npm install && npm test', folder, PATH)).to.include('2 passing');
        expect(linked()).to.equal(installation);
      });
    }
  });
}

describe('a fresh clone', function () {
  this.timeout(600_000);

  it('installs and builds for the first `npm start`, and not again', async () => {
    const clone = await freshClone();
    const output = await shell('npm start 2>&1 && npm start 2>&1', clone, PATH);
    expect(output.match(/^(Installing dependencies|Building)…/gm)).to.deep.equal([
      'Installing dependencies…',
      'Building…',
    ]);
  });

  it('says what to add when npm would leave a broken global install from git', async () => {
    const command = `npm install --global --prefix ${shellWord(scratchFolder())} ${(await WAYS.git()).spec}`;
    expect((await rejectionOf(shell(command, scratchFolder(), PATH))).message).to.include('again with --install-links');
  });
});
