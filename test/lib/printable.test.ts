import { inspect } from 'node:util';
import { expect } from 'chai';
import { toPlainValue } from '../../contexts/tools/terminal/plain-value.ts';
import { describeOnNetworks, HOME } from '../support/networks.ts';

const EXHIBITS = new URL('aglets/exhibits.ts', import.meta.url);

describeOnNetworks("the API's classes", (start) => {
  it('all say what they are in a template string, in JSON and in console.log', async () => {
    const network = await start();
    const aglet = await network.host('home').create(EXHIBITS);
    const { missing, texts } = await aglet.sendMessage<{
      missing: string[];
      texts: { word: string; forms: string[] }[];
    }>('print');
    expect(missing).to.deep.equal([]);
    texts.forEach(({ word, forms }, index) => {
      for (const text of [...forms, network.output[index]]) expect(text).to.include(word).and.not.include('[object');
    });
  });

  it("add nothing to an aglet's JSON", async () => {
    const aglet = await (await start()).host('home').create(EXHIBITS);
    expect(await aglet.sendMessage('json')).to.deep.equal(['plan', 'me']);
  });

  it("print in a command's output, and in Node's console", async () => {
    const { context } = (await start()).host('home');
    const aglet = await context.createAglet(EXHIBITS.pathname);
    const [info, message] = toPlainValue(await aglet.sendMessage('info')) as object[];
    expect(info).to.include({ id: String(aglet.getAgletID()), className: 'Exhibits', origin: HOME, hopCount: 0 });
    expect(message).to.deep.equal({ kind: 'bid', arg: { vase: '5' } });
    expect(inspect(context)).to.equal(`AgletContext { hostingURL: "${HOME}" }`);
  });
});
