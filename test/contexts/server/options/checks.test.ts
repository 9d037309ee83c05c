import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import { agletsMiddleware, startServer } from '../../../../contexts/tools/embedding/index.ts';
import { rejectionOf, scratchFolder } from '../../../support/scratch.ts';

const site = { url: 'https://example.org/docs/', source: scratchFolder() };

describe("an embedded server's options", () => {
  const mistakes: [object, RegExp][] = [
    [{ data: undefined }, /^data: This is missing/],
    [{ prot: 0 }, /^prot: .*did you mean "port"/],
    [{ sites: [{ ...site, exlude: ['/docs/a'] }] }, /^sites\[0\]\.exlude: .*did you mean "exclude"/],
    [{ sites: [{ ...site, exclude: ['/drafts/'] }] }, /\/docs\/drafts\//],
    [{ domain: 'native' }, /^domain: Expected sandbox or trusted/],
    [{ minDelay: '5s' }, /^minDelay: Expected a number/],
    [{ limits: { replyMs: 0 } }, /^limits\.replyMs: Expected more than 0/],
    [{ database: 'postgres://localhost/a' }, /^database: There is no such setting/],
  ];
  for (const [options, expected] of mistakes) {
    it(`are refused as ${expected}, before anything is made`, async () => {
      const data = path.join(scratchFolder(), 'data');
      expect((await rejectionOf(startServer({ data, port: 0, ...options }))).message).to.match(expected);
      expect(fs.existsSync(data)).to.equal(false);
    });
  }

  it('are checked by the middleware, a reload and `trust` too', async () => {
    const sites = [{ ...site, exlude: ['/docs/a'] }];
    const mounting = agletsMiddleware({ data: scratchFolder(), advertise: 'http://127.0.0.1/atp', sites });
    expect((await rejectionOf(mounting)).message).to.include('exlude');
    const server = await startServer({ data: scratchFolder(), port: 0, limits: { cpuMs: 1000 }, onEvent() {} });
    try {
      expect((await rejectionOf(server.reload({ sites }))).message).to.include('exlude');
      expect((await rejectionOf(server.trust(server.id, { domain: 'native' }))).message).to.include('sandbox');
    } finally {
      await server.stop();
    }
  });
});
