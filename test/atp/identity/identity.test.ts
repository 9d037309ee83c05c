import { expect } from 'chai';
import { AtpError } from '../../../atp/error.ts';
import {
  generateKeys,
  Identity,
  isPublicKey,
  verifyCertificate,
  verifySignature,
} from '../../../atp/identity/identity.ts';
import { newIdentity } from '../support.ts';

describe('Identity', () => {
  it('is the same after its keys have been through JSON', () => {
    const keys = generateKeys();
    expect(new Identity(JSON.parse(JSON.stringify(keys))).certificate).to.deep.equal(new Identity(keys).certificate);
  });

  it('has public keys that cannot be mistaken for command-line options', () => {
    for (const { owner } of Array.from({ length: 100 }, newIdentity)) {
      expect(owner)
        .to.match(/^\w[\w-]+$/)
        .and.to.satisfy(isPublicKey);
    }
    for (const word of ['', 'hello', `${newIdentity().owner}\n`]) expect(isPublicKey(word)).to.equal(false);
  });

  it('certifies its own server, and no other', () => {
    const { certificate } = newIdentity();
    expect(verifyCertificate(certificate)).to.equal(true);
    expect(verifyCertificate({ ...certificate, server: newIdentity().server })).to.equal(false);
  });

  it('makes signatures that hold for one text and one purpose', () => {
    const identity = newIdentity();
    const signature = identity.sign('dialler', 'text');
    expect(verifySignature(identity.server, 'dialler', 'text', signature)).to.equal(true);
    expect(verifySignature(identity.server, 'dialler', 'test', signature)).to.equal(false);
    expect(verifySignature(identity.server, 'listener', 'text', signature)).to.equal(false);
  });

  it('names the stored key that is damaged', () => {
    expect(() => new Identity({ ...generateKeys(), server: 'oops' })).to.throw(AtpError, 'stored server key');
  });
});
