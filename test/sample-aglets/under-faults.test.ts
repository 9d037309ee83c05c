import { expect } from 'chai';
import { packageFile } from '../../contexts/common/package-files.ts';
import { explore } from '../../contexts/tools/testing/index.ts';

const starting = (lines: string[], start: string) => lines.filter((line) => line.startsWith(start));

/** For each sample: for how long faults strike, and what must hold of its output all the same. */
const SAMPLES: Record<string, [faultsMs: number, check: (lines: string[]) => unknown]> = {
  auction: [
    60_000,
    (lines) => {
      const winners = starting(lines, 'I have won').length;
      expect(winners, 'winners').to.be.at.most(1);
      if (starting(lines, 'Sold').length > 0) expect(winners, 'winners of a sale').to.equal(1);
      if (lines.includes('Not sold')) expect(winners, 'winners without a sale').to.equal(0);
      expect(lines.join('\n')).to.match(/^(Sold|Not sold|The winner is silent)/m);
    },
  ],
  election: [5000, (lines) => expect(starting(lines, 'I lead')).to.deep.equal([...new Set(starting(lines, 'I lead'))])],
  gossip: [5000, (lines) => expect(lines.join('\n')).to.match(/\d of \d have heard it/)],
  shopper: [5000, (lines) => expect(lines.join('\n')).to.match(/^(Tea costs|Skipping)/m)],
};

describe('the samples, under the faults of many seeds @long', () => {
  for (const [name, [faultsMs, check]] of Object.entries(SAMPLES)) {
    it(`${name} keeps its promise, throws nothing and leaves no aglet behind`, () =>
      explore({ hosts: 3, seeds: 40 }, async (network) => {
        await network.host('host1').create(packageFile(`sample-aglets/${name}.ts`));
        await network.advance(faultsMs);
        await network.heal();
        await network.advance(900_000);
        check(network.output);
        expect(network.hosts.flatMap((host) => host.list())).to.be.empty;
      })).timeout(300_000);
  }
});
