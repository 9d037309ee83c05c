import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { packageFile } from '../../../../contexts/common/package-files.ts';
import { Run } from '../../../support/command.ts';
import { lendTools, shell, TSC } from '../../../support/project.ts';
import { scratchFolder, writeFiles } from '../../../support/scratch.ts';

const make = (name: string, cwd: string) => new Run(['new', '--json', '--', name], { cwd }).ended;
const newProject = async (name: string): Promise<string> => (await make(name, scratchFolder())).json.folder;

describe('aglets new', () => {
  it('makes an aglet whose own test passes', async () => {
    const folder = await newProject('price-finder');
    lendTools(folder);
    expect(fs.readFileSync(path.join(folder, 'price-finder.ts'), 'utf8')).to.include('class PriceFinder ');
    expect(await shell('npm test', folder)).to.include('2 passing');
  });

  it("gives the editor an aglet's types with no install, and none of Node's", async () => {
    const folder = await newProject('state');
    writeFiles(folder, {
      'other.ts': `console.log(new URL('a:b').href);\n// @ts-expect-error\nfetch;\n// @ts-expect-error\nprocess;`,
    });
    expect(await shell(TSC, folder)).to.equal('');
  });

  it('depends on the installation that made it, and not on a registry', async () => {
    const folder = await newProject('scout');
    const { dependencies } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
    expect(dependencies).to.deep.equal({ aglets: `file:${packageFile('.')}` });
    expect(fs.realpathSync(path.join(folder, 'node_modules/aglets'))).to.equal(packageFile('.'));
  });

  it('refuses a bad name, and makes nothing', async () => {
    const cwd = scratchFolder();
    for (const name of ['', '../up', 'two words', '7up', 'end-', 'x'.repeat(65), 'aglets']) {
      const { status, stderr } = await make(name, cwd);
      expect(status, name).to.equal(2);
      expect(stderr).to.match(/begins with a letter|reserved/);
    }
    expect(fs.readdirSync(cwd)).to.deep.equal([]);
  });

  it('leaves an existing folder or file as it is', async () => {
    const cwd = scratchFolder({ 'mine/mine.ts': 'my work', note: 'my work' });
    for (const name of ['mine', 'note']) {
      const { status, stderr } = await make(name, cwd);
      expect(status).to.equal(1);
      expect(stderr).to.include('exists already');
    }
    expect(fs.readdirSync(cwd, { recursive: true })).to.have.members(['mine', 'mine/mine.ts', 'note']);
    expect(fs.readFileSync(path.join(cwd, 'mine/mine.ts'), 'utf8')).to.equal('my work');
  });
});
