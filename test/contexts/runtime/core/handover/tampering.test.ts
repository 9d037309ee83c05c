import { once } from 'node:events';
import { expect } from 'chai';
import { AtpStatus } from '../../../../../atp/frames/status.ts';
import { Passport } from '../../../../../atp/identity/passport.ts';
import { decodeEntries, type Entry, encodeEntries, type Grant } from '../../../../../atp/identity/passport-format.ts';
import { makeBundle } from '../../../../../contexts/runtime/bundler/bundle.ts';
import { storeNameOf } from '../../../../../contexts/runtime/core/network/peers.ts';
import { ask, writeBody } from '../../../../../contexts/runtime/core/network/wire.ts';
import { okay, openSocket, readToEnd, startTcpServer, stopAll, text } from '../../../../atp/support.ts';
import { rejectionOf } from '../../../../support/scratch.ts';
import { type Host, tell, travellerCode, useHosts } from './hosts.ts';

const OTHER_ID = '0123456789abcdef';
const portOf = (host: Host) => Number(new URL(host.url).port);

describe('a visited host that passes an aglet on', () => {
  const startHosts = useHosts();

  /** B holds A's aglet, and C, which trusts only A, has its code. */
  async function visited() {
    const { a, b, c } = await startHosts();
    const [visitor, forerunner] = [await a.create(), await a.create()];
    await Promise.all([visitor.dispatch(b.url), forerunner.dispatch(b.url)]);
    await forerunner.dispatch(c.url);
    const passport = Passport.verify(b.rowOf(visitor)?.passport ?? '').withHost(b.identity, c.identity.owner);
    const link = await b.endpoint.connect(c.url);
    let seq = 2 ** 52;
    async function handOver(shown: Passport | string) {
      const fields = { destination: storeNameOf(link.peer), seq: ++seq, floor: 0, hop: 9, from: b.url };
      const payload = Buffer.from(b.store.aglets.checkpointOf(passport.id).snapshot);
      const answer = await ask(link, 'DISPATCH', { ...fields, passport: String(shown) }, { payload });
      return answer.verdict === 'refused' ? answer.reason : answer.verdict;
    }
    return { a, b, c, passport, handOver };
  }

  /** These entries as a passport, those from `from` on signed anew by `host`. */
  function resigned(host: Host, entries: Entry[], from: number) {
    for (const [index, entry] of entries.entries()) {
      if (index < from) continue;
      const unsigned = { ...entry, signer: host.identity.certificate, signature: '' };
      const signature = host.identity.sign('passport', encodeEntries([...entries.slice(0, index), unsigned]));
      entries[index] = { ...unsigned, signature };
    }
    return encodeEntries(entries);
  }

  it('cannot change its id, home, class, code, rights or hosts, or make it its own', async () => {
    const { b, c, passport, handOver } = await visited();
    const [first, ...later] = decodeEntries(String(passport));
    const grant = first.claim as Grant;
    const withGrant = (changes: Partial<Grant>) => [{ ...first, claim: { ...grant, ...changes } }, ...later];
    for (const changes of [
      { bearer: { ...grant.bearer, id: OTHER_ID } },
      { bearer: { ...grant.bearer, home: b.url } },
      { bearer: { ...grant.bearer, className: 'Other' } },
      { bundle: makeBundle('', '').hash },
      { rights: { ...grant.rights, sites: ['https://private.example/'] } },
      { rights: { ...grant.rights, ports: ['digests'] } },
      { hosts: [...grant.hosts, c.identity.owner] },
    ]) {
      expect(await handOver(resigned(b, withGrant(changes), 1))).to.include('has been altered');
    }
    expect(await handOver(resigned(b, withGrant({}), 0))).to.include("does not trust the aglet's owner");
    expect(c.store.aglets.present()).to.have.length(1);
    expect(await handOver(resigned(b, withGrant({}), 1))).to.equal('accepted');
  });

  it('cannot re-label it as an offspring with the same id, in one step or two', async () => {
    const { b, passport, handOver } = await visited();
    const entries = decodeEntries(String(passport));
    const offspring = (id: string) => ({
      ...entries[0],
      claim: { kind: 'offspring' as const, bearer: { id, className: 'Traveller', home: b.url, createdAt: 0 } },
    });
    for (const ids of [[passport.id], [OTHER_ID, passport.id]]) {
      const forged = resigned(b, [...entries, ...ids.map(offspring)], entries.length);
      expect(await handOver(forged)).to.include('the id of an ancestor');
    }
  });

  it('cannot re-label an offspring that the other server has known', async () => {
    const { a, b, c, passport, handOver } = await visited();
    const child = (changes: object) =>
      passport.forOffspring(b.identity, {
        id: OTHER_ID,
        className: 'Traveller',
        home: b.url,
        createdAt: 0,
        ...changes,
      });
    expect(await handOver(child({}))).to.equal('accepted');
    for (const changes of [{ home: a.url }, { className: 'Other' }]) {
      expect(await handOver(child(changes))).to.include('belongs to another aglet');
    }
    expect(c.store.aglets.get(OTHER_ID)?.passport).to.equal(String(child({})));
  });
});

describe('a server', () => {
  const startHosts = useHosts();
  afterEach(stopAll);

  it('stores no code but the one that the owner signed', async () => {
    const { a, b } = await startHosts();
    const { code, map, hash } = await travellerCode();
    const altered = makeBundle(code.replace('++this.count', '--this.count'), map);
    const aglet = await a.create();
    a.faults.FETCH = async () => okay(writeBody({ text: altered.text }));
    expect((await rejectionOf(aglet.dispatch(b.url))).message).to.include('not the code that its owner signed');
    expect([hash, altered.hash].map((each) => b.store.bundles.has(each))).to.deep.equal([false, false]);
    expect(await tell(aglet, 'where')).to.equal(a.url);
  });

  it('does not act on a recorded connection, played to it again or to another server', async () => {
    const { a, b, c } = await startHosts();
    await a.trust(b);
    const aglet = await a.create();
    const recording: Buffer[] = [];
    const relay = await startTcpServer((socket) => {
      socket.on('data', (chunk: Buffer) => recording.push(chunk));
      socket.pipe(openSocket(portOf(a))).pipe(socket);
    });
    expect(await tell(await b.context.getAgletProxy(`${relay}/`, aglet.getAgletID()), 'count')).to.equal(1);

    for (const host of [a, c]) {
      const heard = host.heard.length;
      const socket = openSocket(portOf(host));
      await once(socket, 'connect');
      socket.write(Buffer.concat(recording));
      expect(await readToEnd(socket)).to.include('500 NOT AUTHENTICATED');
      expect(host.heard).to.have.length(heard);
    }
    expect(await tell(aglet, 'count')).to.equal(2);
  });

  it("refuses a stranger's deep or wide JSON unparsed, and goes on", async () => {
    const { a, b } = await startHosts();
    const link = await b.endpoint.connect(a.url);
    for (const [json, reason] of [
      ['['.repeat(100_000), 'nested more than'],
      [`{"chain":[${'{},'.repeat(40_000)}0]}`, 'has more than'],
      ['{}', 'does not trust'],
    ]) {
      const response = await link.request({ method: 'LIST', context: '', body: Buffer.from(json) });
      expect(response.status).to.be.oneOf([AtpStatus.BAD_REQUEST, AtpStatus.FORBIDDEN]);
      expect(text(response)).to.include(reason);
    }
  });
});
