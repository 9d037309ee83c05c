import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const PROJECT = fileURLToPath(new URL('../../', import.meta.url));
const RELEASE_COMMIT = 'd4001a3';

/** A built checkout of this project. Its manifest says where its parts are, since they have moved between versions. */
export class Build {
  readonly #manifest: { bin: { aglets: string }; exports: Record<string, string> };

  constructor(
    readonly name: string,
    readonly folder: string,
  ) {
    this.#manifest = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  }

  /** The file of its `aglets` command. */
  get command(): string {
    return path.join(this.folder, this.#manifest.bin.aglets);
  }

  /** What its command prints. */
  output(...args: string[]): string {
    return execFileSync(process.execPath, [this.command, ...args], { encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  import<Module>(entry: '.' | './server'): Promise<Module> {
    return import(pathToFileURL(path.join(this.folder, this.#manifest.exports[entry])).href);
  }
}

export const thisBuild = (): Build => new Build('Now', PROJECT);

/** The last release, built once from the project's history. It uses our packages, so only our own code is compared. */
export function releaseBuild(keep: string): Build {
  const folder = path.join(keep, `release-${RELEASE_COMMIT}`);
  const packages = path.join(folder, 'node_modules');
  const isBuilt = fs.existsSync(path.join(folder, 'dist/.built'));
  if (!isBuilt) {
    fs.mkdirSync(folder, { recursive: true });
    const archive = execFileSync('git', ['archive', RELEASE_COMMIT], { cwd: PROJECT, maxBuffer: 2 ** 30 });
    execFileSync('tar', ['-x', '-C', folder], { input: archive });
  }
  // The checkout that made the link may be gone.
  if (!fs.existsSync(packages)) {
    fs.rmSync(packages, { force: true });
    fs.symlinkSync(path.join(PROJECT, 'node_modules'), packages);
  }
  if (!isBuilt) execFileSync(process.execPath, ['.scripts/build.mjs'], { cwd: folder, stdio: 'inherit' });
  return new Build('Release 0.1.0', folder);
}
