import { expect } from 'chai';
import type { Channel } from '../../../../contexts/sites/sources/web-server/channel.ts';
import type { Reply } from '../../../../contexts/sites/sources/web-server/reply.ts';
import { SignIns } from '../../../../contexts/sites/sources/web-server/sign-ins.ts';
import { page } from './club.ts';

const SITE = 'https://club.test/';
const MENU = 'Regatta Fees Boats Crews '.repeat(40);
const replyOf = (status: number, body = '') =>
  ({ status, header: () => [], body: Buffer.from(body) }) as unknown as Reply;

describe('a redirect to a page that asks for no password', () => {
  const cases: [isSignIn: boolean, status: number, location: string, title: string, body: string][] = [
    [true, 302, 'account/?ReturnUrl=%2Fpay.html', 'Sign in', '<form><input type="email"></form>'],
    [true, 302, 'members', 'Log in to the club', '<a href="/go">Continue with Google</a>'],
    [true, 303, 'login', 'Rowing club | Login', `${MENU}<form><input type="email"></form>`],
    [true, 301, 'app/?next=/pay.html', 'Please sign in', '<div id="app"></div><script src="/app.js"></script>'],
    [false, 301, 'help/login.html', 'Log in to the club', MENU],
    [false, 302, 'help/access.html', 'How to log in', MENU],
    [false, 302, 'news.html', 'Sign on the boathouse stolen', MENU],
    [false, 302, 'soon.html?from=/pay.html', 'Back soon', '<script src="/count.js"></script>'],
  ];
  for (const [isSignIn, status, location, title, body] of cases) {
    it(`is ${isSignIn ? 'a' : 'no'} sign-in with ${status} to "${title}" at /${location}`, async () => {
      const channel = { get: async () => replyOf(200, page(title, body)) } as unknown as Channel;
      const found = await new SignIns(SITE, channel).at(SITE + location, `${SITE}pay.html`, replyOf(status));
      expect(found !== undefined).to.equal(isSignIn);
    });
  }
});
