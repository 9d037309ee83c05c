import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { generateKeys, withNewOwnerKey, withNewServerKey } from '../../../../atp/identity/identity.ts';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { readOwnerFile, writeOwnerFile } from '../../../../contexts/tools/cli/owner-file.ts';
import { aglets } from '../../../support/command.ts';
import { rejectionOf, scratchFolder } from '../../../support/scratch.ts';

describe("an owner's key", () => {
  const newFile = () => path.join(scratchFolder(), 'owner.key');

  it('is exported to a private new file, which makes a further server of a new folder and of no other', async () => {
    const [first, other] = [new DataFolder(scratchFolder()), new DataFolder(scratchFolder())];
    const [{ owner, server }, stranger] = [first.identity(), other.identity()];
    const file = newFile();
    const run = (verb: string, folder: string) => aglets('key', verb, file, '--json', '--data', folder);
    expect((await run('export', first.path)).json).to.eql({ id: owner, file });
    expect(fs.statSync(file).mode & 0o777).to.equal(0o600);
    expect(fs.readFileSync(file, 'utf8')).to.not.include(first.readKeys().keys.server);

    const [second, refused, overwritten] = await Promise.all([
      run('import', scratchFolder()),
      run('import', other.path),
      run('export', other.path),
    ]);
    expect(second.json.id).to.equal(owner);
    expect(second.json.serverKey).to.not.equal(server);
    expect(refused.stderr + refused.stdout).to.include(`has the id ${stranger.owner} already`);
    expect(other.identity().server).to.equal(stranger.server);
    expect(overwritten.stderr + overwritten.stdout).to.include('exists already');
  });

  it('carries replacements to the other servers, and never takes one back', () => {
    const [folder, keys] = [new DataFolder(scratchFolder()), generateKeys()];
    folder.adoptOwner(keys);
    const { owner, server } = folder.identity();
    const renewed = withNewServerKey(keys, 0);
    folder.adoptOwner(renewed);
    expect(folder.identity()).to.deep.include({ server, retired: renewed.retired });

    const succeeded = withNewOwnerKey(renewed, 0);
    folder.adoptOwner(succeeded);
    expect(folder.readKeys().keys).to.deep.include({
      id: owner,
      owner: succeeded.owner,
      succession: succeeded.succession,
    });
    expect(folder.identity().server).to.not.equal(server);
    expect(() => folder.adoptOwner(keys)).to.throw('Export the newest');
  });

  it('is read as editors save it, and not from a damaged file, whose text is not repeated', async () => {
    const [file, keys] = [newFile(), withNewOwnerKey(generateKeys(), 0)];
    writeOwnerFile(file, keys);
    const text = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect(await readOwnerFile(file)).to.deep.include({ owner: keys.owner, succession: keys.succession });
    for (const damaged of [
      '',
      'null',
      text.slice(0, 90),
      text.replace('"until": 0', '"until": 1'),
      JSON.stringify(keys),
    ]) {
      fs.writeFileSync(file, damaged);
      expect((await rejectionOf(readOwnerFile(file))).message).to.match(/^\S+ is not what .* Export the key again\.$/);
    }
  });
});
