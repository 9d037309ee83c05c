import assert from 'node:assert/strict';
import { AtpError } from '../../atp/error.ts';
import { RecordReader, RecordWriter } from '../../atp/frames/records.ts';
import type { Target } from './fuzz.ts';
import { mutateBytes } from './mutations.ts';

const KEY = Buffer.alloc(32, 7);
const CONTENTS = [40, 1, 300, 2000].map((size, index) => Buffer.alloc(size, index));
const writer = new RecordWriter(KEY);
const RECORDS = CONTENTS.map((content) => writer.seal(content));
const STREAM = Buffer.concat(RECORDS);

export const records: Target = {
  name: 'ATP records',
  generate: (dice) => mutateBytes(dice, STREAM),
  decode(input, dice) {
    const reader = new RecordReader(KEY);
    const chunkBytes = 1 + dice.below(500);
    let [count, offset] = [0, 0];
    for (let at = 0; at < input.length; at += chunkBytes) {
      reader.push(input.subarray(at, at + chunkBytes));
      assert.ok(reader.heldBytes <= 2 * (at + chunkBytes), 'it holds more than twice what has come');
      for (let content = reader.next(); content; content = reader.next()) {
        const record = RECORDS[count];
        assert.deepEqual(input.subarray(offset, offset + record.length), record, 'an altered record was accepted');
        assert.deepEqual(content, CONTENTS[count++]);
        offset += record.length;
      }
    }
  },
  isRefusal: (error) => error instanceof AtpError,
};
