import assert from 'node:assert/strict';
import vm from 'node:vm';
import { expect } from 'chai';
import { stringify } from 'devalue';
import fc from 'fast-check';
import { Message, NotSerializableException, registerClass, SecurityException } from '../../../lib/index.ts';
import { deserialize, serialize } from '../../../lib/serialization.ts';

type Maker = () => object;

const BUILT_INS: [type: new (...args: never[]) => object, ...args: unknown[]][] = [
  [Object],
  [Array, 3],
  [Array, 'a', 'b'],
  [Map, [[1, 2]]],
  [Set, ['\ud800']],
  [Date, 5],
  [Date, Number.NaN],
  [RegExp, 'a/', 'gy'],
  [Error, 'plain'],
  [TypeError, 'wrong', { cause: 7 }],
  [AggregateError, [new RangeError('inner')], 'all'],
  [SecurityException, 'no'],
  [Uint16Array, [1, 2]],
  [DataView, new ArrayBuffer(4), 1, 2],
  [ArrayBuffer, 2],
  [URL, 'https://example.org/?a'],
  [URLSearchParams, 'a=1'],
  [Number, -0],
  [String, 'ab'],
  [Boolean, false],
  [Message, 'kind', 1],
];

const WHOLE: Maker[] = [
  ...BUILT_INS.flatMap(([type, ...args], index) => {
    const subclass = registerClass(class extends type {}, `Subclass${index}`);
    return [() => Reflect.construct(type, args), () => Reflect.construct(subclass, args)];
  }),
  () => Object.create(null),
  () => Object(1n),
  () => 'ab'.match(/(?<first>a)/d) as object,
  () => Object.assign(/a/g, { lastIndex: 1 }),
];

class Secretive {
  #secret = 1;
  tell(): number {
    return this.#secret;
  }
}
const REFUSED: (() => unknown)[] = [
  () => () => {},
  () => Symbol('s'),
  () => Promise.resolve(),
  () => new WeakMap(),
  () => new WeakRef({}),
  () => new Map().keys(),
  () => (function* () {})(),
  () => new Intl.Collator(),
  () => new TextEncoder(),
  () => new SharedArrayBuffer(1),
  () => Reflect.construct(ArrayBuffer, [1, { maxByteLength: 2 }]),
  () => new (class Stranger extends Error {})(),
  () => new (registerClass(Secretive))(),
  () => Object.create({ inherited: 1 }),
  () => Object.create(Map.prototype),
  () => ({ [Symbol.iterator]: 1 }),
  () => JSON.parse('{"__proto__":1}'),
];

/** All that can be seen of a graph of objects, in a form that is independent of the code under test. */
function portraitOf(root: unknown): unknown[] {
  const objects: object[] = [];
  const refer = (value: unknown): unknown => {
    if (Object(value) !== value) return value;
    if (!objects.includes(value as object)) objects.push(value as object);
    return { object: objects.indexOf(value as object) };
  };
  const insideOf = (object: object): unknown => {
    if (object instanceof Map || object instanceof Set) return [...object.entries()].flat().map(refer);
    if (ArrayBuffer.isView(object)) return [refer(object.buffer), object.byteOffset, object.byteLength];
    if (object instanceof ArrayBuffer) return [...new Uint8Array(object)];
    const type = [Date, Number, String, Boolean, BigInt].find((each) => object instanceof each);
    if (type) return Reflect.apply(type.prototype.valueOf, object, []);
    const printed = [RegExp, URL, URLSearchParams].find((each) => object instanceof each);
    return printed ? printed.prototype.toString.call(object) : Array.isArray(object);
  };
  const portrait = [refer(root)];
  for (const object of objects) {
    const properties = Reflect.ownKeys(object).map((key) => {
      const {
        enumerable,
        configurable,
        writable = !Object.isFrozen(object),
      } = Object.getOwnPropertyDescriptor(object, key) ?? {};
      return [key, enumerable, configurable, writable, refer(Reflect.get(object, key))];
    });
    portrait.push([Object.getPrototypeOf(object), Object.isExtensible(object), insideOf(object), properties]);
  }
  return portrait;
}

const primitive = fc.oneof(
  fc.constantFrom(undefined, null, true, -0, Number.NaN, -Infinity, 2n, '\udc00', '\0'),
  fc.double(),
  fc.string(),
);
const property = fc.record({
  key: fc.constantFrom('a', 'b c', '1', '7', '\0', '\0a', 'constructor', 'then', 'toJSON', 'cause'),
  to: fc.oneof(fc.record({ node: fc.nat() }), fc.record({ primitive })),
  attributes: fc.oneof(
    { weight: 3, arbitrary: fc.constant({ enumerable: true, writable: true, configurable: true }) },
    fc.record({ enumerable: fc.boolean(), writable: fc.boolean(), configurable: fc.boolean() }),
  ),
});
const graphs = fc.array(
  fc.record({
    make: fc.constantFrom(...WHOLE),
    properties: fc.array(property, { maxLength: 3 }),
    lock: fc.constantFrom(undefined, undefined, Object.freeze, Object.seal, Object.preventExtensions),
  }),
  { minLength: 1, maxLength: 6 },
);
type Graph = typeof graphs extends fc.Arbitrary<infer Each> ? Each : never;

function build(graph: Graph, add?: (first: object) => void): object[] {
  const nodes = graph.map(({ make }) => make());
  add?.(nodes[0]);
  for (const [index, { properties, lock }] of graph.entries()) {
    const node = nodes[index];
    for (const { key, to, attributes } of properties) {
      const value = 'node' in to ? nodes[to.node % nodes.length] : to.primitive;
      if (node instanceof Map) node.set(key, value);
      if (node instanceof Set) node.add(value);
      if (!(ArrayBuffer.isView(node) && /^\d$/.test(key))) Reflect.defineProperty(node, key, { value, ...attributes });
    }
    if (lock) (ArrayBuffer.isView(node) ? Object.preventExtensions : lock)(node);
  }
  return nodes;
}

const runs = { seed: 4434, numRuns: 1500 };

describe('Every value', () => {
  it('comes back with its class, contents, properties, locks and cycles, and is written the same again', () => {
    const holds = fc.property(graphs, (graph) => {
      const nodes = build(graph);
      const text = serialize(nodes);
      const copy = deserialize(text);
      assert.deepEqual(portraitOf(copy), portraitOf(nodes));
      assert.equal(serialize(copy), text);
    });
    fc.assert(holds, runs);
  });

  it('or else is refused by its path, with a next step, whatever holds it', () => {
    const faults = fc.constantFrom<PropertyDescriptor>(
      { get: () => assert.fail('a getter was run') },
      { set() {} },
      ...REFUSED.map((make) => ({ value: make() })),
    );
    const holds = fc.property(graphs, faults, fc.boolean(), (graph, fault, enumerable) => {
      const nodes = build(graph, (first) => Object.defineProperty(first, 'bad', { ...fault, enumerable }));
      expect(() => serialize(nodes)).to.throw(
        NotSerializableException,
        /^value\[0\]\.bad cannot travel: .+\. [A-Z].+\.$/,
      );
    });
    fc.assert(holds, { ...runs, numRuns: 600 });
  });

  it('is read as devalue wrote it for format 1', () => {
    const anything = fc.anything({
      key: fc.stringMatching(/^[a-z\d ]*$/),
      withBigInt: true,
      withBoxedValues: true,
      withDate: true,
      withMap: true,
      withNullPrototype: true,
      withSet: true,
      withSparseArray: true,
      withTypedArray: true,
    });
    const holds = fc.property(anything, (value) =>
      assert.deepEqual(portraitOf(deserialize(stringify(value))), portraitOf(value)),
    );
    fc.assert(holds, { ...runs, numRuns: 300 });
    const error = deserialize<Error>('[["Error",1],{"name":2,"message":3,"frames":-1,"cause":-1},"TypeError","old"]');
    expect(error).to.be.instanceOf(TypeError).and.include({ message: 'old' });
  });

  it('shares a buffer among its views, but takes only the bytes of a Node Buffer', () => {
    const bytes = new Uint8Array(4);
    const [whole, part] = deserialize<Uint8Array[]>(serialize([bytes, bytes.subarray(2)]));
    part[0] = 9;
    expect([...whole]).to.eql([0, 0, 9, 0]);
    expect(deserialize<Uint8Array>(serialize(Buffer.from('ab'))).buffer.byteLength).to.equal(2);
  });

  it('may come from another realm', () => {
    const foreign = vm.runInNewContext('({ list: [new Map([[1, new Date(5)]])] })');
    assert.deepEqual(deserialize(serialize(foreign)), { list: [new Map([[1, new Date(5)]])] });
  });

  it('is not taken to have private members for a text or a static one', () => {
    class Swatch {
      static #made = 0;
      colour = '#fff';
      link = `a.#top;${Swatch.#made++}`;
    }
    expect(deserialize(serialize(new (registerClass(Swatch))()))).to.be.instanceOf(Swatch);
  });

  it('goes on travelling if format 1 has stored it without its private members', () => {
    registerClass(Secretive);
    const stored = deserialize(String.raw`[{"\u0000":1},"Secretive"]`);
    expect(deserialize(serialize(stored))).to.be.instanceOf(Secretive);
  });

  describe('of a class that the receiver lacks', () => {
    class Stock extends Map<string, number> {
      unit = 'kg';
      total(): number {
        return this.size;
      }
    }
    const sent = serialize(new (registerClass(Stock))([['a', 1]]));

    it('keeps its fields, says what is missing, and is whole again where the class is', () => {
      const standIn = deserialize<Stock & { note?: string }>(sent.replace('Stock', 'Elsewhere'));
      expect([standIn.unit, standIn.get('a'), standIn.note]).to.eql(['kg', 1, undefined]);
      expect(standIn.constructor.name).to.equal('Elsewhere (a class that is not registered here)');
      expect(() => standIn.total()).to.throw(/total belongs to the class Elsewhere, which this code lacks.*Export/);
      expect(serialize(standIn).replace('Elsewhere', 'Stock')).to.equal(sent);
    });

    it('is not given a class of the same name that extends something else', () => {
      registerClass(class extends Date {}, 'Namesake');
      expect(deserialize(sent.replace('Stock', 'Namesake'))).to.be.instanceOf(Map);
    });
  });
});
