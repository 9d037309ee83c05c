import assert from 'node:assert/strict';
import { readSnapshot, type Snapshot, writeSnapshot } from '../../contexts/runtime/core/resident/snapshot.ts';
import { AgletException } from '../../lib/exceptions.ts';
import { AgletProxy, Message } from '../../lib/index.ts';
import { deserialize, serialize } from '../../lib/serialization.ts';
import type { Target } from './fuzz.ts';
import { mutateJson } from './mutations.ts';

const ring: Record<string, unknown> = { '\0key': 1 };
ring.self = ring;
const failure = Object.assign(new TypeError('no', { cause: 'why' }), { stack: '' });
Object.assign(failure, { cause: Object.assign(new Error('why'), { stack: '' }) });

const STATES = [
  { step: 'leave', seen: new Map([['a', new Set([2n, Number.NaN])]]), letter: new Message('a', new Date(5)) },
  { ring, bare: Object.assign(Object.create(null), { a: -0 }), sparse: Object.assign([], { 900: 1 }) },
  { bytes: new Uint16Array(4).subarray(1), pattern: /a+/g, url: new URL('https://example.org/'), boxed: Object(1) },
  { failure },
  {
    match: Object.freeze('ab'.match(/(?<a>a)/)),
    proxy: new AgletProxy({ id: '0'.repeat(16), address: 'a', home: 'a', hop: 1 }),
  },
].map((fields) => serialize([fields]));
/** As format 1 has it. */
STATES.push('[[1],{"seen":2,"again":2,"bytes":5},["Map",3,4],"a",[-7,9,1,3],["Uint8Array",6],["ArrayBuffer","AA=="]]');

const TRAITS: Snapshot[] = [
  { priorities: [['tick', 7]], alarms: [['wake', { at: 5 }]] },
  { protections: [{ covers: 'messages', owner: '*', names: ['tick'] }] },
  { alarms: [['tick', { cron: '*/5 1-3 * * *' }]] },
];

export const snapshots: Target = {
  name: 'Snapshots',
  generate(dice) {
    const state = dice.pick(STATES);
    return Buffer.from(
      dice.below(3) > 0
        ? writeSnapshot({ state: mutateJson(dice, state) })
        : `${mutateJson(dice, writeSnapshot(dice.pick(TRAITS)))}\n${state}`,
    );
  },
  decode(input) {
    const snapshot = readSnapshot(input.toString());
    assert.ok(writeSnapshot(snapshot).length <= 6 * input.length, 'it has grown');
    if (snapshot.state === undefined) return;
    const self = {};
    deserialize(snapshot.state, { self });
    assert.equal(Object.getPrototypeOf(self), Object.prototype, 'the text has chosen a prototype');
    assert.equal(Object.keys(Object.prototype).length, 0);
  },
  isRefusal: (error) => error instanceof AgletException,
};
