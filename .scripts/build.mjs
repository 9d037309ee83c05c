// Builds dist/ from nothing, so that no file of an earlier build is ever run or shipped.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

function node(script) {
  try {
    execFileSync(process.execPath, [script], { stdio: 'inherit' });
  } catch {
    process.exit(1);
  }
}

/** Keep only the declarations that the package's exports lead to. The rest describe its insides. */
function pruneDeclarations() {
  const declarationOf = (module) => path.resolve(module.replace(/\.[jt]s$/, '.d.ts'));
  const exported = Object.values(JSON.parse(fs.readFileSync('package.json', 'utf8')).exports);
  const needed = new Set(exported.filter((target) => String(target).endsWith('.js')).map(declarationOf));
  for (const file of needed) {
    const code = fs.readFileSync(file, 'utf8').replace(/\/\*\*.*?\*\//gs, '');
    for (const [, module] of code.matchAll(/(?:from |import\(?) ?['"](\.[^'"]+)/g)) {
      needed.add(declarationOf(path.resolve(file, '..', module)));
    }
  }
  for (const name of fs.readdirSync('dist', { recursive: true })) {
    const file = path.resolve('dist', name);
    if (file.endsWith('.d.ts') && !needed.has(file)) fs.rmSync(file);
  }
}

fs.rmSync('dist', { recursive: true, force: true });
node('node_modules/typescript/bin/tsc');
node('dist/contexts/tools/prebuild.js');
node('dist/contexts/tools/console/prebuild.js');
pruneDeclarations();
fs.writeFileSync('dist/.built', '');
