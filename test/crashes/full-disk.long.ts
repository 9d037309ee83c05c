import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { useRuns } from '../support/command.ts';
import { needs } from '../support/needs.ts';
import { eventually } from '../support/scratch.ts';
import { type ServerProcess, startPair, untilSettled } from './shuttles.ts';

const CARGO = 500_000;

describe('a server whose disk is full', () => {
  const launch = useRuns();
  const marker = ({ data }: ServerProcess) => path.join(data, 'full');

  it('says so, loses nothing, and goes on when there is space', async () => {
    const [a, b] = await startPair(launch, (server) => ({
      NODE_OPTIONS: `--import=${new URL('small-disk.mjs', import.meta.url)}`,
      FULL_WHILE: marker(server),
    }));
    const id = await a.create();
    await a.tell(id, 'open');
    await a.tell(id, 'load', CARGO);

    for (const full of [a, b]) {
      fs.writeFileSync(marker(full), '');
      const { status, stderr } = await a.command('dispatch', id, b.url);
      expect(status).to.equal(1);
      expect(stderr).to.match(/aglets.db cannot be written: the disk is full.*Free some space/);
      expect([await a.ids(), await b.ids()]).to.deep.equal([[id], []]);
      fs.rmSync(marker(full));
    }
    await b.run.untilPrinted(/An aglet could not come in.*the disk is full/);

    fs.writeFileSync(marker(a), '');
    const refused = await a.command('send', id, 'post', String(4 * CARGO));
    expect(refused.status).to.equal(1);
    expect(refused.stderr).to.match(/"post" is not acknowledged.*the disk is full/);
    await a.run.untilPrinted(/Its checkpoint failed.*the disk is full/);
    expect(a.sql('SELECT 1 FROM posts')).to.have.length(0);
    fs.rmSync(marker(a));
    await eventually(() => expect(a.sql('SELECT 1 FROM posts')).to.have.length(1));

    expect(await a.command('dispatch', id, b.url)).to.include({ status: 0 });
    expect(await b.tell(id, 'report')).to.include({ hops: 1, cargo: CARGO });
  });
});

describe('a server that the system lets write nothing', () => {
  needs(spawnSync('prlimit', ['--version']).status === 0, 'prlimit (util-linux)');
  const launch = useRuns();
  const limitFiles = ({ run }: ServerProcess, bytes: string) =>
    execFileSync('prlimit', [`--pid=${run.child.pid}`, `--fsize=${bytes}:`]);

  it('gives no verdict while its COMMIT fails, and gives one afterwards', async () => {
    const [a, b] = await startPair(launch);
    const id = await a.create();
    expect(await a.command('dispatch', id, b.url)).to.include({ status: 0 });
    expect(await a.command('retract', id, b.url)).to.include({ status: 0 });

    limitFiles(b, '1');
    const dispatch = a.command('dispatch', id, b.url);
    await a.run.untilPrinted(/in doubt.*cannot be written: disk I\/O/);
    expect([a.countLeaving(), await b.ids()]).to.deep.equal([1, []]);
    limitFiles(b, 'unlimited');
    expect((await dispatch).stderr).to.include('cannot be written');
    await untilSettled([a, b]);

    expect(await a.command('dispatch', id, b.url)).to.include({ status: 0 });
    expect([await a.ids(), await b.ids()]).to.deep.equal([[], [id]]);
  });
});
