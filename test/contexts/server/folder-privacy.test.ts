import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { indexerRole } from '../../../contexts/tools/indexer/indexer-role.ts';
import { DATABASES } from '../../../contexts/tools/recovery/formats.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { useServers } from '../../support/servers.ts';

describe('other users', () => {
  const start = useServers();
  const namesIn = (folder: string) => ['.', ...(fs.readdirSync(folder, { recursive: true }) as string[])];
  const openIn = (folder: string) => namesIn(folder).filter((name) => fs.statSync(path.join(folder, name)).mode & 0o77);
  function folderWith(mode: number, files = {}) {
    const folder = scratchFolder(files);
    fs.chmodSync(folder, mode);
    return folder;
  }

  it('can read nothing of a server in a folder that was made for it', async () => {
    const data = folderWith(0o755);
    const { server } = await start(
      { data, sites: [{ url: 'https://a.example/', source: scratchFolder() }] },
      indexerRole,
    );
    // The search index is made at its first use.
    await (await fetch(`http://127.0.0.1:${server.port}/api/search?q=tide`)).text();
    expect(namesIn(data)).to.include.members(['aglets.db-wal', 'sites.db', 'search.db', 'control.json']);
    expect(openIn(data)).to.deep.equal([]);
  });

  it("lose the access that a copy gave them, while the operator's own files stay as they are", async () => {
    const data = folderWith(0o755, { 'notes.txt': '' });
    const server = await start({ data });
    await server.stop();
    for (const name of Object.keys(DATABASES)) fs.appendFileSync(path.join(data, name), '');
    for (const name of fs.readdirSync(data)) fs.chmodSync(path.join(data, name), 0o644);
    await server.start();
    expect(openIn(data)).to.deep.equal(['.', 'notes.txt']);
  });

  it('are named in a warning if they can write to the folder', async () => {
    const data = folderWith(0o777, { 'notes.txt': '' });
    const { events } = await start({ data });
    expect(events.map(({ text }) => text).join()).to.include(`Other users can get at ${data}.`);
  });
});
