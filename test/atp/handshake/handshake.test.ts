import { expect } from 'chai';
import { AtpError } from '../../../atp/error.ts';
import type { Draft } from '../../../atp/frames/frame.ts';
import { answerHandshake, offerHandshake } from '../../../atp/handshake/handshake.ts';
import type { Session } from '../../../atp/handshake/session.ts';
import { newIdentity } from '../support.ts';

describe('The handshake', () => {
  const target = 'atp://host:4434/';
  const alice = { identity: newIdentity(), storeId: 'store-a' };
  const bob = { identity: newIdentity(), storeId: 'store-b' };
  const bodyOf = ({ body }: Draft) => Buffer.from(body);

  /** `carry` may change each of the three messages on its way. */
  function shakeHands(carry = (body: Buffer, _step: number) => body, targetOnArrival = target) {
    const dialling = offerHandshake(alice, target);
    const listening = answerHandshake(bob, targetOnArrival, carry(bodyOf(dialling.offer), 0));
    const { proof, session } = dialling.finish(carry(bodyOf(listening.answer), 1));
    return { dialler: session, listener: listening.finish(carry(bodyOf(proof), 2)), dialling, proof };
  }

  it('tells each side who the other is', () => {
    const { dialler, listener } = shakeHands();
    expect(dialler.peer).to.deep.equal({ owner: bob.identity.owner, server: bob.identity.server, storeId: 'store-b' });
    expect(listener.peer).to.include({ owner: alice.identity.owner, storeId: 'store-a' });
  });

  it('fails if any one byte of it is changed', () => {
    const lengths: number[] = [];
    shakeHands((body) => {
      lengths.push(body.length);
      return body;
    });
    for (const [target, length] of lengths.entries()) {
      for (let at = 0; at < length; at++) {
        const flip = (body: Buffer, step: number) => (step === target ? body.fill(body[at] ^ 1, at, at + 1) : body);
        expect(() => shakeHands(flip), `message ${target}, byte ${at}`).to.throw(AtpError);
      }
    }
  });

  it('fails if a message is cut short', () => {
    for (const cut of [0, 1, 2]) {
      expect(() => shakeHands((body, step) => (step === cut ? body.subarray(0, 40) : body))).to.throw(AtpError);
    }
  });

  it('fails if the offer is readdressed', () => {
    expect(() => shakeHands(undefined, 'atp://other:4434/')).to.throw(AtpError, 'signature does not match');
  });

  it('cannot be replayed', () => {
    const { dialling, proof } = shakeHands();
    const again = answerHandshake(bob, target, bodyOf(dialling.offer));
    expect(() => again.finish(bodyOf(proof))).to.throw(AtpError, 'signature does not match');
  });

  it('yields a session that packs frames into as few records as they fit in', () => {
    const { dialler, listener } = shakeHands();
    const bodies = [0, 5, 70_000, 1, 0].map((length, index) => Buffer.alloc(length, index));
    const records = dialler.seal(...bodies.map((body) => ({ start: { status: 100 }, headers: {}, body })));
    expect(records).to.have.length(2);
    for (const record of records) listener.push(record);
    expect(bodies.map(() => listener.next(100_000)?.body)).to.eql(bodies);
    expect(listener.isMidFrame).to.equal(false);
  });

  it('yields keys under which a frame is good for one session, one direction and one time', () => {
    const { dialler, listener } = shakeHands();
    const [record] = dialler.seal({ start: { method: 'FETCH', target }, headers: { seq: 1 }, body: Buffer.alloc(0) });
    const readBy = (session: Session) => () => {
      session.push(record);
      return session.next(0);
    };

    expect(readBy(shakeHands().listener)).to.throw(AtpError, 'another connection');
    expect(readBy(dialler)).to.throw(AtpError, 'another connection');
    expect(readBy(listener)()?.start).to.eql({ method: 'FETCH', target });
    expect(readBy(listener)).to.throw(AtpError, 'replayed');
  });
});
