import type { Reloaded } from '../../../server/reload.ts';

export function describeReload({ file, applied, needRestart }: Reloaded & { file?: string }): string {
  if (file === undefined) return 'There is no config file to read. Write aglets.yaml in the data folder.';
  const changes = applied.length > 0 ? `Now in force: ${applied.join(', ')}.` : 'No setting has changed.';
  if (needRestart.length === 0) return `Read ${file}. ${changes}`;
  return `Read ${file}. ${applied.length > 0 ? `${changes} ` : ''}Only a restart will change: ${needRestart.join(', ')}.`;
}
