// Installs and builds whatever is missing or out of date, so that `npm start`, `npm test`, `npm pack` and an install
// from git all work on a fresh clone.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const SOURCES = [
  'lib',
  'atp',
  'contexts',
  'sample-aglets',
  '.scripts/build.mjs',
  'tsconfig.json',
  'package.json',
  'package-lock.json',
];
const INSTALLED = 'node_modules/.package-lock.json';
const BUILT = 'dist/.built';
/** Overrides what a surrounding `npm install --global` or `npm pack --dry-run` hands down. */
const HERE = '--prefix . --no-global --no-dry-run';

function changedAt(file) {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? fs.readdirSync(file).map((name) => changedAt(path.join(file, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

function run(what, command) {
  console.error(`${what}…`);
  try {
    execSync(command, { stdio: ['ignore', 2, 2] });
  } catch {
    console.error(`That failed. Mend the fault above, or run \`${command}\` by itself to see more.`);
    process.exit(1);
  }
}

// As in contexts/common/node-version.ts, which is not built yet.
if (!process.features.require_module) {
  console.error(`Aglets needs Node 20.19, 22.12, 24 or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

// npm also prepares a package that a project links to. An installed one is built already, and has no sources.
if (!fs.existsSync('lib')) process.exit(0);

// To prepare a git dependency, npm installs inside a temporary clone and hands --global down. That links the clone in
// place of the package, and the link breaks when the clone is removed.
const { _PACOTE_NO_PREPARE_: isGitInstall, npm_config_global, npm_config_install_links } = process.env;
if (isGitInstall && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  console.error('npm needs one more option to install globally from git. Run the command again with --install-links.');
  process.exit(1);
}

const event = process.env.npm_lifecycle_event;
// `prepare` ends an `npm install`, which may have written the lock file last.
const isOutdated = event !== 'prepare' && changedAt(INSTALLED) < changedAt('package-lock.json');
if (isOutdated || !fs.existsSync('node_modules/typescript')) {
  // Every dependency ships its binaries, so none needs its install script, or a C compiler.
  run('Installing dependencies', `npm ci --include=dev --ignore-scripts --no-audit --no-fund ${HERE}`);
}
if (event === 'prepack' || changedAt(BUILT) < Math.max(...SOURCES.map(changedAt))) {
  run('Building', 'node .scripts/build.mjs');
}
