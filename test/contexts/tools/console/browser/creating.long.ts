import { expect } from 'chai';
import type { Page } from 'playwright-core';
import { listSamples } from '../../../../../contexts/tools/console/calls/aglets/code.ts';
import { review, useBrowser } from '../../../../support/browser.ts';
import { eventually } from '../../../../support/scratch.ts';
import { DOMAINS, useServers } from '../../../../support/servers.ts';
import { field, press, submit } from './steps.ts';

const BOOM = "JSON.parse('{}').no.such.thing";
/** Far enough down that the box must scroll. */
const LINE = 43;
const sourceWith = ({ top = '', member = '' }) =>
  `import { Aglet } from 'aglets';${'\n'.repeat(LINE - 1)}${top} export default class Faulty extends Aglet { ${member} }\n`;

async function paste(page: Page, source: string) {
  await page.getByLabel('Paste or upload').check();
  await field(page, 'Source').fill(source);
  await press(page, 'Create');
}

async function followPlace(page: Page, within: string) {
  await page
    .locator(within)
    .getByRole('button', { name: `aglet.ts:${LINE}:` })
    .first()
    .click();
  await field(page, 'Source').and(page.locator(':focus')).waitFor();
  const source = await field(page, 'Source').inputValue();
  const cursor = (await page.evaluate('document.activeElement.selectionStart')) as number;
  expect(source.slice(0, cursor).split('\n')).to.have.length(LINE);
  const mark = page.locator('.source-box mark');
  expect(await mark.textContent()).to.equal(String(LINE));
  const [number, box] = await Promise.all([mark.boundingBox(), field(page, 'Source').boundingBox()]);
  expect((number?.y ?? 0) - (box?.y ?? 0), 'it is in view').to.be.within(0, box?.height ?? 0);
}

describe('creating an aglet in the console', () => {
  const { openConsole } = useBrowser();
  const start = useServers();

  it('offers only samples that run on one server, in plain words', async () => {
    const server = await start();
    const page = await openConsole(server.options.data, '/aglets');
    const samples = await listSamples();
    expect(samples).to.have.length.above(5);
    for (const { name, about } of samples) {
      expect(about).not.to.match(/[[\]`*_]/);
      await page.getByRole('navigation').getByRole('link', { name: 'Aglets' }).click();
      await press(page, 'Create');
      await field(page, 'Sample').selectOption(name);
      await page.getByText(about).waitFor();
      if (name === 'tour') await review(page, 'samples');
      await press(page, 'Create');
      await page.getByRole('region', { name: 'Journey' }).getByText('created').waitFor();
      // Only Hello stays, to be sent somewhere.
      await eventually(() => expect([...server.context.getAgletProxies()], name).to.have.length(1));
      expect(server.output, name).not.to.be.empty;
      expect(server.failures, name).to.eql([]);
      server.events.length = 0;
    }
  });

  for (const domain of DOMAINS) {
    it(`leads from each kind of error to its line (${domain})`, async () => {
      const page = await openConsole((await start({ domain })).options.data, '/aglets');
      await press(page, 'Create');
      for (const fault of [{ top: 'const = 1;' }, { top: `${BOOM};` }, { member: `field = ${BOOM};` }]) {
        await paste(page, sourceWith(fault));
        await page.locator('.source-box mark').waitFor();
        await followPlace(page, '[role=alert]');
      }
      await review(page, 'source-error');

      await paste(page, sourceWith({ member: `onCreation() { ${BOOM}; } handleMessage() { ${BOOM}; }` }));
      await page.getByRole('log').waitFor();
      await page.reload();
      await followPlace(page, '[role=log]');
      await page.keyboard.press('Escape');

      await submit(page, 'Message', { Kind: 'anything' });
      await page.getByRole('alert').waitFor();
      await review(page, 'message-error');
      await followPlace(page, '[role=alert]');
    });
  }
});
