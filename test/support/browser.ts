import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { expect } from 'chai';
import type { Browser, BrowserContext, BrowserContextOptions, Page } from 'playwright-core';
import { DataFolder } from '../../contexts/server/data-folder.ts';
import { control } from '../../contexts/tools/control/control-client.ts';
import { needs } from './needs.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const onPath = (process.env.PATH ?? '').split(path.delimiter).flatMap((at) => NAMES.map((name) => path.join(at, name)));
const executablePath = process.env.AGLETS_CHROMIUM || onPath.find((file) => fs.existsSync(file));

const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };
/** What Chromium logs while a server is away, or has refused a link. */
const NETWORK_NOISE = /^WebSocket connection to .* failed|status of 401|ERR_CONNECTION_(REFUSED|RESET)/;

/**
 * Call it in a `describe`, whose tests then share one Chromium. Each page has storage of its own and is closed after
 * its test. A console error, an uncaught exception, a breach of the content security policy, a dialog box or a
 * request to another host fails the test.
 */
export function useBrowser() {
  let browser: Browser | undefined;
  const contexts: BrowserContext[] = [];
  const problems: string[] = [];

  needs(executablePath, 'Chromium (apt-get install chromium, or set AGLETS_CHROMIUM)');
  before(async () => {
    browser = await launchChromium();
  });
  afterEach('the browser saw nothing wrong', async () => {
    const seen = [...problems];
    await Promise.all(contexts.splice(0).map((context) => context.close()));
    problems.length = 0;
    expect(seen).to.deep.equal([]);
  });
  after(() => browser?.close());

  async function open(url: string, options: BrowserContextOptions = {}) {
    const context = await (browser as Browser).newContext({ viewport: DESKTOP, reducedMotion: 'reduce', ...options });
    contexts.push(context);
    // Chromium reports a breach of the policy as a console error.
    context.on('console', (message) => {
      if (message.type() === 'error' && !NETWORK_NOISE.test(message.text())) problems.push(message.text());
    });
    context.on('weberror', (error) => problems.push(String(error.error().stack)));
    context.on('dialog', (dialog) => {
      problems.push(`A dialog box: ${dialog.message()}`);
      void dialog.dismiss();
    });
    context.on('request', (request) => {
      if (!/^http:\/\/(127\.0\.0\.1|localhost):/.test(request.url())) problems.push(`A request to ${request.url()}`);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  }

  return {
    open,
    /** What has gone wrong so far. A test that expects something here takes it out. */
    problems,
    /** The signed-in console of the server on that data folder, at a page such as `/aglets`. */
    async openConsole(data: string, place = '', options?: BrowserContextOptions) {
      const page = await open(`${await signInLink(data)}${place}`, options);
      await page.locator('.shell').waitFor();
      return page;
    },
  };
}

export async function launchChromium() {
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

export async function signInLink(data: string) {
  return (await control(new DataFolder(data), 'consoleLink', {})).url;
}

/** Fails on whatever axe finds on the page as it is now, and if the page is wider than its window. */
async function checkAccessibility(page: Page) {
  const axe = createRequire(import.meta.url).resolve('axe-core/axe.min.js');
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(fs.readFileSync(axe, 'utf8'));
  const faults = await page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false }).then(({ violations }) =>
    violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ': ' + node.html + ' ' + node.failureSummary)))`);
  expect(faults, (faults as string[]).join('\n')).to.deep.equal([]);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth'), 'overflow').to.be.at.most(0);
}

/** Checks accessibility. With AGLETS_SCREENSHOTS=DIR, does so in light, dark and phone form, and saves NAME-FORM.png. */
export async function review(page: Page, name: string) {
  const folder = process.env.AGLETS_SCREENSHOTS;
  if (!folder) return checkAccessibility(page);
  const viewport = page.viewportSize() ?? DESKTOP;
  for (const form of ['dark', 'phone', 'light']) {
    await page.emulateMedia({ colorScheme: form === 'dark' ? 'dark' : 'light' });
    await page.setViewportSize(form === 'phone' ? PHONE : viewport);
    await page.screenshot({ path: path.join(folder, `${name}-${form}.png`), fullPage: true });
    await checkAccessibility(page);
  }
}
