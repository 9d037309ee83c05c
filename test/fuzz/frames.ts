import assert from 'node:assert/strict';
import { deflateRawSync } from 'node:zlib';
import { AtpError } from '../../atp/error.ts';
import { decompress } from '../../atp/frames/compression.ts';
import { type Draft, encodeFrame, type Frame } from '../../atp/frames/frame.ts';
import { FrameParser } from '../../atp/frames/parser.ts';
import { MAX_HEAD_BYTES } from '../../atp/limits.ts';
import { readBody } from '../../contexts/runtime/core/network/wire.ts';
import { IllegalArgumentException } from '../../lib/exceptions.ts';
import type { Target } from './fuzz.ts';
import { mutateBytes } from './mutations.ts';

const MAX_BODY = 50_000;
const request = { method: 'MESSAGE', target: 'atp://example.org:4434/lab' };
const body = (size: number) => Buffer.from(`{"id":"0123456789abcdef","chain":["a\\"b",{}]}\n${'tide '.repeat(size)}`);
const deflated = (plain: Buffer): Draft => ({
  start: request,
  headers: { seq: 2, 'content-encoding': 'deflate', size: plain.length },
  body: deflateRawSync(plain),
});
const plain = { start: request, headers: { seq: 1, 'agent-id': 'a1' }, body: body(9) };
const response = { start: { status: 100 }, headers: { re: 7 }, body: Buffer.of() };
const STREAMS = [[plain], [response, plain], [deflated(body(200)), response, plain], [deflated(body(8000))]].map(
  (drafts) => Buffer.concat(drafts.map(encodeFrame)),
);

/** The frames before any fault, and the fault. */
function parse(input: Buffer, chunkBytes: number): { frames: Frame[]; fault?: unknown } {
  const parser = new FrameParser();
  const frames: Frame[] = [];
  try {
    for (let at = 0; at < input.length; at += chunkBytes) {
      parser.push(input.subarray(at, at + chunkBytes));
      assert.ok(parser.heldBytes <= 2 * (at + chunkBytes), 'it holds more than twice what has come');
      for (let frame = parser.next(MAX_BODY); frame; frame = parser.next(MAX_BODY)) frames.push(frame);
    }
    return { frames };
  } catch (fault) {
    return { frames, fault };
  }
}

export const frames: Target = {
  name: 'ATP frames',
  generate: (dice) => mutateBytes(dice, dice.pick(STREAMS)),
  async decode(input, dice) {
    const [whole, cut] = [parse(input, input.length), parse(input, 1 + dice.below(100))];
    assert.deepEqual(cut.frames, whole.frames, 'the frames depend on how the stream was cut');
    if (cut.fault && !(cut.fault instanceof AtpError)) throw cut.fault;
    for (const frame of whole.frames) {
      const { headers, body } = await decompress(frame, MAX_BODY);
      assert.ok([...headers].join('').length <= MAX_HEAD_BYTES && body.length <= MAX_BODY, 'a frame is over a limit');
      if (body.length > 0) readBody(body);
    }
    if (whole.fault) throw whole.fault;
  },
  isRefusal: (error) => error instanceof AtpError || error instanceof IllegalArgumentException,
};
