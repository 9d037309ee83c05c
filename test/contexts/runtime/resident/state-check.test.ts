import { expect } from 'chai';
import { TestNetwork } from '../../../../contexts/testing/index.ts';
import { agletFile } from '../../../support/scratch.ts';

const file = agletFile(`import { Aglet } from 'aglets';
  export default class extends Aglet {
    onCreation() { this.tool = () => {}; }
    handleMessage(message) { this.tool = message.sameKind('mend') ? 0 : Symbol(); return true; }
  }`);

for (const domain of ['sandbox', 'trusted'] as const) {
  describe(`State that could not travel, on a test network (${domain})`, () => {
    it('is reported once each time that it is made, though the checkpoint fails too', async () => {
      const network = await TestNetwork.start({ hosts: 1, domain });
      try {
        const proxy = await network.host('host1').create(file);
        for (const kind of ['mend', 'spoil', 'spoil']) await proxy.sendMessage(kind);
        await network.settle();
        const told = network.failures.filter((text) => text.includes('this.tool'));
        expect(told.map((text) => text.split(' made ')[0])).to.deep.equal(['onCreation', 'Handling "spoil"']);
      } finally {
        await network.stop();
      }
    });
  });
}
