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

/** Bundle a module of the guest into a script whose value is that export, and which leaves no global behind. */
async function buildScript(module: string, outfile: string, globalName: string, exported: string): Promise<void> {
  await build({
    entryPoints: [packageFile(`contexts/runtime/domains/guest/${module}.ts`)],
    absWorkingDir: packageFile('.'),
    outfile,
    bundle: true,
    format: 'iife',
    globalName,
    target: LANGUAGE_TARGET,
    // Parsing the kernel is nearly all of a realm's start in the sandbox.
    minifyWhitespace: true,
    lineLimit: 200,
    banner: { js: '(function () {' },
    footer: { js: `return ${globalName}.${exported}; })()` },
  });
}

await buildScript('crossings', builtFile(KERNEL_FILE), 'kernel', 'crossings');
fs.writeFileSync(builtFile(KERNEL_FILE), trackAsyncFunctions(fs.readFileSync(builtFile(KERNEL_FILE), 'utf8')).code);
for (const name of SCRIPT_NAMES) await buildScript(`globals/scripts/${name}`, scriptFile(name), 'script', 'default');

fs.writeFileSync(DETECTOR_BUNDLE, (await compileAglet(packageFile('sample-aglets/change-detector.ts'))).text);
for (const name of BUILT_IN_AGLETS)
  fs.writeFileSync(builtInBundleFile(name), (await compileAglet(packageFile(`sample-aglets/${name}.ts`))).text);
await writeCommandIndex();
fs.chmodSync(builtFile('contexts/tools/cli/main.js'), 0o755);
