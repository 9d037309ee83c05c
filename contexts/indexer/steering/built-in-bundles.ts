import { builtFile } from '../../common/package-files.ts';

/** The aglets that live on an indexer and work for it. The build compiles each from `sample-aglets/NAME.ts`. */
export const BUILT_IN_AGLETS: readonly string[] = [
  'probe-dispatcher',
  'scout-dispatcher',
  'forager-dispatcher',
  'middle-agent',
];

export function builtInBundleFile(name: string): string {
  return builtFile(`${name}.bundle.json`);
}
