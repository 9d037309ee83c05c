import path from 'node:path';
import { brotliCompressSync, constants } from 'node:zlib';
import { expect } from 'chai';
import fc from 'fast-check';
import { parseBoundedJson } from '../../../contexts/common/bounded-json.ts';
import { MAX_JSON_DEPTH } from '../../../contexts/common/json-excess.ts';
import { readBundle } from '../../../contexts/runtime/bundler/bundle.ts';
import { DEFAULT_LIMITS } from '../../../contexts/runtime/core/limits.ts';
import { MAX_SCHEDULES, readSnapshot, writeSnapshot } from '../../../contexts/runtime/core/resident/snapshot.ts';
import { MAX_DIGEST_VALUES } from '../../../contexts/sites/digests/schema.ts';
import { unpack } from '../../../contexts/sites/digests/unpacking.ts';
import { Message } from '../../../lib/message.ts';
import { rejectionOf } from '../../support/scratch.ts';
import { DOMAINS, inDomain, useServers } from '../../support/servers.ts';

const nested = (depth: number, core = '0') => '['.repeat(depth) + core + ']'.repeat(depth);
const wide = (count: number) => `[${'{},'.repeat(count)}0]`;
const many = <Item>(length: number, make: (index: number) => Item) => Array.from({ length }, (_, index) => make(index));

describe('Bounded JSON', () => {
  it('counts nesting and values exactly, whatever the strings hold', () => {
    const text = fc.string({ unit: fc.constantFrom(...'"\\[]{},a') });
    const property = fc.property(fc.array(text, { minLength: 1 }), (strings) => {
      const json = nested(MAX_JSON_DEPTH - 1, JSON.stringify(strings));
      const values = MAX_JSON_DEPTH + strings.length;
      expect(parseBoundedJson(json, 'It', values)).to.deep.equal(JSON.parse(json));
      expect(() => parseBoundedJson(json, 'It', values - 1)).to.throw('It has more than');
      expect(() => parseBoundedJson(`[${JSON.stringify(strings)},${json}]`, 'It', 999)).to.throw('It is nested');
    });
    fc.assert(property, { seed: 4434, numRuns: 300 });
  });

  const params = { [constants.BROTLI_PARAM_QUALITY]: 1 };
  const readDigest = (json: string) => unpack(Buffer.concat([Buffer.of(1), brotliCompressSync(json, { params })]));
  for (const [what, read, count] of [
    ['snapshot', readSnapshot, 100_000],
    ['digest', readDigest, MAX_DIGEST_VALUES],
    ['code', readBundle, 1000],
  ] as const) {
    it(`keeps a deep or a wide ${what} from being parsed`, () => {
      expect(() => read(nested(100_000))).to.throw(`${what} is nested more than`);
      expect(() => read(wide(count))).to.throw(`${what} has more than`);
    });
  }
});

describe('A snapshot', () => {
  it('has room for the most traits that an aglet can have', () => {
    const { traitCount } = DEFAULT_LIMITS;
    const parts = {
      priorities: many(traitCount, (index): [string, number] => [`k${index}`, 5]),
      protections: many(traitCount, () => ({ covers: 'messages' as const, owner: '*', names: many(256, String) })),
      alarms: many(traitCount, (index) => [`k${index}`, index < MAX_SCHEDULES ? { cron: '0 * * * *' } : { at: 1 }]),
    };
    const text = writeSnapshot(parts as never);
    expect(writeSnapshot(readSnapshot(text))).to.equal(text);
  });

  it('has few schedules, and none that is wrong', () => {
    const withSchedules = (count: number, cron: string) => () =>
      readSnapshot(writeSnapshot({ alarms: many(count, (index) => [`k${index}`, { cron }]) }));
    expect(withSchedules(MAX_SCHEDULES + 1, '0 * * * *')).to.throw(`<=${MAX_SCHEDULES}`);
    expect(withSchedules(1, '0 0 31 2 *')).to.throw('not a cron schedule');
  });
});

describe('An aglet', () => {
  const start = useServers();
  const SOURCE = path.join(import.meta.dirname, 'aglets/nester.ts');

  for (const domain of DOMAINS) {
    it(`passes values 1,000 deep, and is told of far deeper ones, ${inDomain(domain)}`, async () => {
      const aglet = await (await start({ domain })).create(SOURCE);
      const deep = await aglet.sendMessage(new Message('nest', 1000));
      expect(await aglet.sendMessage(new Message('echo', deep))).to.be.instanceOf(Map);
      expect((await rejectionOf(aglet.sendMessage(new Message('nest', 50_000)))).message).to.include('too deeply');
    });
  }

  it('may replace a schedule, but not have more than a snapshot holds', async () => {
    const aglet = await (await start({ domain: 'trusted' })).create(SOURCE);
    const schedule = (index: number) => aglet.sendMessage(new Message('schedule', `k${index}`));
    for (const index of [...many(MAX_SCHEDULES, Number), 0]) await schedule(index);
    expect((await rejectionOf(schedule(99))).message).to.include(`${MAX_SCHEDULES} cron schedules`);
  });
});
