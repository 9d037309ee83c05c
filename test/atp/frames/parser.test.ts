import { expect } from 'chai';
import fc from 'fast-check';
import { AtpError } from '../../../atp/error.ts';
import { type Draft, encodeFrame, type Frame } from '../../../atp/frames/frame.ts';
import { FrameParser } from '../../../atp/frames/parser.ts';
import { MAX_HEAD_BYTES } from '../../../atp/limits.ts';

const MAX_BODY = 1000;

/** Feeds the bytes to a parser in chunks of the given sizes, used in turn. */
function parse(bytes: Buffer, sizes = [bytes.length]) {
  const parser = new FrameParser();
  const frames: Frame[] = [];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length];
    parser.push(bytes.subarray(at, at + size));
    at += size;
    for (let frame = parser.next(MAX_BODY); frame; frame = parser.next(MAX_BODY)) frames.push(frame);
  }
  return frames;
}

describe('FrameParser', () => {
  const seeded = { seed: 4434, numRuns: 1000 };
  const word = fc.stringMatching(/^[a-z]{1,8}$/);
  const draft: fc.Arbitrary<Draft> = fc.record({
    start: fc.oneof(
      word.map((name) => ({ method: name.toUpperCase(), target: `atp://host:4434/${name}` })),
      fc.integer({ min: 100, max: 999 }).map((status) => ({ status })),
    ),
    headers: fc.dictionary(word, word, { maxKeys: 4 }),
    body: fc.oneof(fc.uint8Array({ maxLength: MAX_BODY, size: 'max' }), fc.constant(Buffer.from('\r\n\r\n'))),
  });
  const drafts = fc.array(draft, { minLength: 1, maxLength: 4 });
  const sizes = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });

  it('reads back any frames, however the stream is cut', () => {
    const property = fc.property(drafts, sizes, (sent, cuts) => {
      const frames = parse(Buffer.concat(sent.map(encodeFrame)), cuts);
      expect(frames).to.have.length(sent.length);
      for (const [i, { start, headers, body }] of sent.entries()) {
        expect(frames[i].start).to.deep.equal(start);
        expect(Object.fromEntries(frames[i].headers)).to.include(headers);
        expect(frames[i].body.equals(body)).to.equal(true);
      }
    });
    fc.assert(property, seeded);
  });

  it('meets a damaged stream with frames or an AtpError, and nothing else', () => {
    const damage = fc.array(fc.tuple(fc.nat(120), fc.nat(255)), { minLength: 1, maxLength: 4 });
    const property = fc.property(drafts, damage, sizes, (sent, changes, cuts) => {
      const bytes = Buffer.concat(sent.map(encodeFrame));
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      try {
        for (const { body } of parse(bytes, cuts)) expect(body.length).to.be.at.most(MAX_BODY);
      } catch (error) {
        if (!(error instanceof AtpError)) throw error;
      }
    });
    fc.assert(property, seeded);
  });

  it('accepts header names in any case, a space after the colon and empty values', () => {
    const [frame] = parse(Buffer.from('ATP/0.1 302 NOT FOUND\r\nContent-Encoding:\r\nContent-Length: 2\r\n\r\nno'));
    expect(frame).to.deep.include({ start: { status: 302 }, body: Buffer.from('no') });
  });

  const line = 'FETCH atp://host/ ATP/0.1\r\n';
  for (const [what, input, code] of [
    ['another protocol, at its first line', 'SSH-2.0-OpenSSH\r\n', 'protocol'],
    ['lines that end in a bare LF', 'FETCH atp://host/ ATP/0.1\n\n', 'protocol'],
    ['a header without a colon', `${line}oops\r\n\r\n`, 'protocol'],
    ['two lengths', `${line}content-length:1\r\nContent-Length:2\r\n\r\n`, 'protocol'],
    ['a negative length', `${line}content-length:-1\r\n\r\n`, 'protocol'],
    ['an oversized body, before it comes', `${line}content-length:${MAX_BODY + 1}\r\n\r\n`, 'too-large'],
    ['an oversized head', `${line}a:${'x'.repeat(MAX_HEAD_BYTES)}\r\n\r\n`, 'too-large'],
  ]) {
    it(`refuses ${what}`, () => {
      expect(() => parse(Buffer.from(input)))
        .to.throw(AtpError)
        .with.property('code', code);
    });
  }
});
