import { expect } from 'chai';
import { stringify } from 'devalue';
import fc from 'fast-check';
import { readSnapshot } from '../../contexts/runtime/core/resident/snapshot.ts';
import { Message, NotSerializableException } from '../../lib/index.ts';
import { deserialize, serialize } from '../../lib/serialization.ts';

/** Format 1, as stores hold it. */
const GOLDEN_STATE = String.raw`[[1],{"seen":2,"letter":6},["Map",3,4],"a",["Set",5],["BigInt","2"],{"\u0000":7,"kind":3,"arg":8},"aglets.Message",["Date","1970-01-01T00:00:00.005Z"]]`;

/** Format 2. If this fails, write a new format and keep reading this one. */
const GOLDEN_TREE = String.raw`{"0":["Array","x",["@",-1]],"v":[{"seen":["Map","a",["Set",["BigInt","2"]]],"letter":{"\u0000":"aglets.Message","kind":"a","arg":["Date","1970-01-01T00:00:00.005Z"]}},["@",0],["@",0]]}`;

describe('Serialization', () => {
  it('gives back any value as it was', () => {
    const key = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\0', '\0\0', '\0a', 'constructor'));
    const anything = fc.anything({
      key,
      withBigInt: true,
      withDate: true,
      withMap: true,
      withSet: true,
      withTypedArray: true,
    });
    fc.assert(
      fc.property(anything, (value) => void expect(deserialize(serialize(value))).to.eql(value)),
      { seed: 4434, numRuns: 300 },
    );
  });

  it('writes a lone primitive as devalue does, and reads it back', () => {
    for (const value of [0, -1, 1.5, 1e21, true, null, undefined, '', '\0']) {
      expect(serialize(value)).to.equal(stringify(value));
      expect(deserialize(serialize(value))).to.deep.equal(value);
    }
  });

  it('keeps the sharing and the cycles of any graph of objects, lists, maps, sets and instances', () => {
    const kinds = [
      { make: () => ({}), link: (node, to) => Object.assign(node, to), read: Object.values },
      { make: () => [], link: (node, to) => node.push(...to), read: (node) => node },
      { make: () => new Map(), link: (node, to) => node.set('to', to), read: (node) => node.get('to') },
      { make: () => new Set(), link: (node, to) => node.add(to), read: (node) => [...node][0] },
      { make: () => new Message('m', []), link: (node, to) => node.arg.push(...to), read: (node) => node.getArg() },
    ];
    const graphs = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.array(fc.nat())), { minLength: 1 });
    const property = fc.property(graphs, (graph) => {
      const targetsOf = (edges: number[]) => edges.map((edge) => edge % graph.length);
      const nodes = graph.map(([{ make }]) => make());
      for (const [index, [{ link }, edges]] of graph.entries()) {
        link(
          nodes[index],
          targetsOf(edges).map((target) => nodes[target]),
        );
      }
      const copies = deserialize<object[]>(serialize(nodes));
      for (const [index, [{ read }, edges]] of graph.entries()) {
        expect(copies[index].constructor).to.equal(nodes[index].constructor);
        expect(read(copies[index]).map((node) => copies.indexOf(node))).to.eql(targetsOf(edges));
      }
      expect(serialize(copies)).to.equal(serialize(nodes));
    });
    fc.assert(property, { seed: 4434, numRuns: 300 });
  });

  it('lets no text choose a prototype, or nest without end', () => {
    const chain = JSON.stringify([...Array.from({ length: 100_000 }, (_, index) => [index + 1]), 0]);
    expect(() => deserialize(chain)).to.throw(NotSerializableException, 'nested too deeply');
    const twice = JSON.stringify([['Detailed', { '\0': 1 }, { class: 1 }], 'Class']);
    expect(() => deserialize(twice)).to.throw(NotSerializableException, 'damaged');
    const causes = Array.from({ length: 10 }, (_, index) => ({
      name: 1,
      message: 1,
      cause: index < 9 ? index + 3 : -1,
    }));
    expect(() => deserialize(JSON.stringify([['Error', 2], 'x', ...causes]))).to.throw('damaged');
    expect(() => deserialize(JSON.stringify([['Error', 1], { name: 2, message: 3 }, 'x', [2, 2]]))).to.throw('damaged');
    expect(() => deserialize('{"v":{"__proto__":{}}}')).to.throw(NotSerializableException, '__proto__');
    for (const text of ['{}', '{"v":["@","constructor"]}', '{"v":["@",0]}', '{"v":["Detailed",1,{}]}'])
      expect(() => deserialize(text)).to.throw(NotSerializableException, 'damaged');
    const escaped = JSON.stringify([{ '\0__proto__': 1 }, {}]);
    expect(() => deserialize(escaped)).to.throw(NotSerializableException, '__proto__');
    expect(() => deserialize(serialize(new Message('m')), { self: {} })).to.throw('names a class for the aglet');
  });

  it('does not take a list of strings for a tag, nor write a long string twice', () => {
    const long = 'long '.repeat(100);
    const lists = [['@', 0], ['Map', 1, 2], ['Array'], ['Sparse', 3], [-7, 3], [-2], [long, long], [long]];
    const text = serialize(lists);
    expect(deserialize(text)).to.eql(lists);
    expect(text.split(long)).to.have.length(2);
  });

  it('keeps the labels of shared objects, also through a reading, when another comes before them', () => {
    const records = Array.from({ length: 50 }, (_, id) => ({ id }));
    const before = serialize([records, new Set(records)]);
    const labelling = {};
    const [list, set] = deserialize<[object[], Set<object>]>(before, { labelling });
    list.unshift({ id: 'new' });
    set.add(list[0]);
    const after = serialize([list, set], { labelling });
    expect(deserialize(after)).to.eql([list, set]);
    expect(after.replace('"50":{"id":"new"},', '').replace('["@",50],', '').replace(',["@",50]', '')).to.equal(before);
  });

  it('reads a view once, however its buffer leads back to it', () => {
    const view = new Uint8Array(2);
    Object.assign(view.buffer, { view });
    const copy = deserialize<{ buffer: { view: unknown }; tags: string[] }>(
      serialize(Object.assign(view, { tags: ['Map'] })),
    );
    expect(copy.buffer.view).to.equal(copy);
    expect(copy.tags).to.eql(['Map']);
  });

  it('does not take data for the name of a class', () => {
    const data = { '\0': 'aglets.Message' };
    expect(deserialize(serialize(data)))
      .to.eql(data)
      .and.not.be.instanceOf(Message);
  });

  it('names the path to what cannot travel, and why', () => {
    class Stranger {}
    for (const base of [Map, Set, Array] as (new () => object)[]) {
      class Tally extends base {}
      expect(() => serialize({ tally: new Tally() })).to.throw(/value\.tally.*instance of Tally.*export it/);
    }
    expect(() => serialize({ list: [0, new Stranger()] })).to.throw(/value\.list\[1\].*instance of Stranger/);
    expect(() => serialize({ soon: Promise.resolve() })).to.throw(/value\.soon.*promise/);
  });

  it('reads and writes the golden snapshot, and refuses an unknown format', () => {
    const fields = [{ seen: new Map([['a', new Set([2n])]]), letter: new Message('a', new Date(5)) }];
    const { state } = readSnapshot(JSON.stringify({ format: 1, state: GOLDEN_STATE }));
    expect(deserialize(state as string)).to.eql(fields);
    const list = ['x', undefined];
    expect(serialize([...fields, list, list])).to.equal(GOLDEN_TREE);
    expect(deserialize(GOLDEN_TREE)).to.eql([...fields, list, list]);
    expect(() => readSnapshot('{"format":3}')).to.throw('format 3');
  });
});
