// npm run bench -- --help. A part is a folder beside this file whose index.ts exports `run`.
import { statSync } from 'node:fs';
import { availableParallelism, cpus, homedir } from 'node:os';
import { resolve } from 'node:path';
import { Argument, InvalidArgumentError, Option, program } from 'commander';
import { type BenchOptions, ENGINE_NAMES, MANUAL_NAMES } from './options.ts';

const DEFAULT_PARTS = [
  'mobility',
  'freshness',
  'host',
  'framework',
  'turns',
  'wasm',
  'growth',
  'sites',
  'mirror',
  'width',
  'revisits',
];
/** The others need programs or manuals that are installed apart. */
const PARTS = [...DEFAULT_PARTS, 'cluster', 'relevance', 'latency'];

/** npm runs a script in the package's folder, and says in INIT_CWD where it was called. */
const fromCaller = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);

function folder(path: string): string {
  const absolute = fromCaller(path);
  if (statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) return absolute;
  throw new InvalidArgumentError('It is not a folder.');
}

async function runParts(named: string[], { quick, ...given }: Omit<BenchOptions, 'isQuick'> & { quick?: true }) {
  if ((given.old === undefined) !== (given.new === undefined)) program.error('error: --old and --new go together');
  console.log(`Node ${process.versions.node} on ${availableParallelism()} cores (${cpus()[0]?.model ?? 'unknown'})`);
  for (const part of named.length > 0 ? named : DEFAULT_PARTS) {
    const { run }: { run(options: BenchOptions): Promise<void> } = await import(`./${part}/index.ts`);
    console.log(`\n## ${part}`);
    await run({ ...given, isQuick: quick === true });
  }
}

// With it, every Node process first reads those certificates, which can take longer than a command. No part uses TLS.
delete process.env.NODE_EXTRA_CA_CERTS;

await program
  .name('npm run bench --')
  .addArgument(new Argument('[part...]', 'what to measure; if none is named, all but the last three').choices(PARTS))
  .option('--old <folder>', 'a site before a release (default: a generated site)', folder)
  .option('--new <folder>', 'the same site after the release', folder)
  .option('--heavy', "hold host to the goals for heavy markup, such as Sphinx's")
  .option('--plot <file>', 'write the plot of mobility to this SVG file', fromCaller)
  .option('--sites <number>', 'how many sites (default: 200 for cluster, 1000 for sites)', Number)
  .option(
    '--pages <number>',
    'how many pages in all (default: 200000 for cluster, 100000 for latency and mirror)',
    Number,
  )
  .option(
    '--keep <folder>',
    'where the release, the manuals, the peers and the index of latency are kept',
    fromCaller,
    resolve(homedir(), '.cache/aglets-bench'),
  )
  .addOption(
    new Option('--engines <name...>', 'what relevance compares')
      .choices(ENGINE_NAMES)
      .default(ENGINE_NAMES.filter((name) => name !== 'aglets-opensearch')),
  )
  .addOption(new Option('--manuals <name...>', 'on which manuals').choices(MANUAL_NAMES).default(['octave', 'python']))
  .option('--only <pattern>', 'only these rows of framework, such as "local.*sandbox"', (text) => new RegExp(text, 'i'))
  .option('--quick', 'small sizes, for trying the benchmark')
  .action(runParts)
  .parseAsync();
