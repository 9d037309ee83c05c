import path from 'node:path';
import { Run, spawnAglets } from '../../support/command.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { FolderSite } from './folder-site.ts';

export interface Crawl {
  site: FolderSite;
  /** `aglets watch --pull`, with no pause between requests. */
  watch(...options: string[]): Promise<void>;
  sync(): Promise<void>;
}

/** Runs `work` on a new indexer, whose one region has these interests, and a new server of the folder. */
export async function withCrawl<Result>(
  { folder, interests }: { folder: string; interests: string[] },
  work: (crawl: Crawl) => Promise<Result>,
): Promise<Result> {
  const site = new FolderSite(folder);
  const url = await site.listen();
  const data = scratchFolder();
  // The scouts' samples would count as visits.
  const config = JSON.stringify({ scouts: { enabled: false } });
  const file = path.join(scratchFolder({ 'aglets.yaml': config }), 'aglets.yaml');
  const indexer = new Run(['indexer', '--port', '0', '--data', data, '--config', file]);
  const command = async (...args: string[]): Promise<void> => {
    const { status, stderr } = await spawnAglets(...args, '--data', data);
    if (status !== 0) throw new Error(`aglets ${args.join(' ')} failed: ${stderr}`);
  };
  try {
    await indexer.listening();
    if (interests.length > 0)
      await command('region', 'add', 'bench', ...interests.map((words) => `--interest=${words}`));
    return await work({
      site,
      watch: (...options) => command('watch', url, '--pull', '--delay', '0', ...options),
      sync: () => command('sync'),
    });
  } finally {
    await indexer.kill();
    site.close();
  }
}
