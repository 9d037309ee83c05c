import { builtFile } from '../../common/package-files.ts';

/** The aglets that live on an indexer and work for it. The build compiles each from `sample-aglets/NAME.ts`. */
export const STAFF: readonly string[] = ['probe-dispatcher', 'scout-dispatcher', 'forager-dispatcher', 'middle-agent'];

export function staffBundleFile(name: string): string {
  return builtFile(`${name}.bundle.json`);
}
