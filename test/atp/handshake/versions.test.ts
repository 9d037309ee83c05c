import { expect } from 'chai';
import { encodeFrame } from '../../../atp/frames/frame.ts';
import { refusal } from '../../../atp/handshake/accept.ts';
import { offerHandshake } from '../../../atp/handshake/handshake.ts';
import { isSilence } from '../../../contexts/runtime/services/ports/refusals.ts';
import { failure, newIdentity, openSocket, readToEnd, startHost, startTcpServer, stopAll } from '../support.ts';

describe('Servers of different versions', () => {
  afterEach(stopAll);

  for (const [version, advice] of [
    [1, 'Upgrade Aglets on the server that dialled: it speaks version 1'],
    [3, 'Upgrade Aglets on the server that was dialled: it speaks version 2'],
  ] as const) {
    it(`tell a caller of version ${version} which one to upgrade, and their own operator once`, async () => {
      const warnings: string[] = [];
      const { url, port } = await startHost({ warn: (text) => warnings.push(text) });
      const { offer } = offerHandshake({ identity: newIdentity(), storeId: 'other' }, `${url}/`);
      const call = () => readToEnd(openSocket(port).end(encodeFrame({ ...offer, body: offer.body.with(0, version) })));
      await call();
      const [head, reason] = (await call()).split('\r\n\r\n');
      expect(head).to.include('500 NOT AUTHENTICATED');
      expect(reason).to.include(advice).and.have.lengthOf.at.most(200);
      expect(warnings).to.eql([`Refused a connection from 127.0.0.1. ${reason}`]);
    });
  }

  it('name a dialled server of version 1 as the one to upgrade, in an error that posts outwait', async () => {
    const words = 'The handshake failed: it is not of version 1, so one of the servers needs an upgrade.';
    const url = await startTcpServer((socket) => socket.write(encodeFrame(refusal(500, words))));
    const error = await failure((await startHost()).endpoint.connect(url), 'version');
    expect(error.message).to.include(`${url} runs an older release`);
    expect(isSilence(error)).to.equal(true);
  });
});
