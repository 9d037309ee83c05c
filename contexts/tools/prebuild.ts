import fs from 'node:fs';
import { build } from 'esbuild';
import { builtFile, packageFile } from '../common/package-files.ts';
import { DETECTOR_BUNDLE } from '../indexer/detectors/detector-bundle.ts';
import { BUILT_IN_AGLETS, builtInBundleFile } from '../indexer/steering/built-in-bundles.ts';
import { compileAglet, LANGUAGE_TARGET } from '../runtime/bundler/compile.ts';
import { KERNEL_FILE } from '../runtime/bundler/realm-names.ts';
import { trackAsyncFunctions } from '../runtime/bundler/track-async.ts';
import { SCRIPT_NAMES, scriptFile } from '../runtime/domains/scripts.ts';
import { writeCommandIndex } from './cli/topics.ts';

// The last step of the build: the scripts that servers load as text, and the index of commands.

await build({
  entryPoints: [packageFile('contexts/runtime/domains/guest/kernel.ts')],
  absWorkingDir: packageFile('.'),
  outfile: builtFile(KERNEL_FILE),
  bundle: true,
  format: 'iife',
  globalName: 'kernel',
  target: LANGUAGE_TARGET,
  // Parsing this is nearly all of a realm's start in the sandbox.
  minifyWhitespace: true,
  lineLimit: 200,
  // The script's value is `boot`, and it leaves no global behind.
  banner: { js: '(function () {' },
  footer: { js: 'return kernel.boot; })()' },
});
fs.writeFileSync(builtFile(KERNEL_FILE), trackAsyncFunctions(fs.readFileSync(builtFile(KERNEL_FILE), 'utf8')).code);

for (const name of SCRIPT_NAMES) {
  await build({
    entryPoints: [packageFile(`contexts/runtime/domains/guest/globals/scripts/${name}.ts`)],
    outfile: scriptFile(name),
    bundle: true,
    format: 'iife',
    globalName: 'script',
    target: LANGUAGE_TARGET,
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: '(function () {' },
    footer: { js: 'return script.default; })()' },
  });
}

fs.writeFileSync(DETECTOR_BUNDLE, (await compileAglet(packageFile('sample-aglets/change-detector.ts'))).text);
for (const name of BUILT_IN_AGLETS)
  fs.writeFileSync(builtInBundleFile(name), (await compileAglet(packageFile(`sample-aglets/${name}.ts`))).text);
await writeCommandIndex();
fs.chmodSync(builtFile('contexts/tools/cli/main.js'), 0o755);
