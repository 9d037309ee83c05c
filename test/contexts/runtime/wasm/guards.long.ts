import { expect } from 'chai';
import { useServers } from '../../../support/servers.ts';
import { assemble, UNRULY } from '../../../support/wasm.ts';
import { expectFailure, failuresOf, play, witness } from '../../../support/witness.ts';
import { witnessWith } from './support.ts';

const MB = 2 ** 20;
const MEMORY = '64 MB of memory';

const create = witnessWith({
  ...UNRULY,
  growsAtStart: '(memory 1) (func $start (drop (memory.grow (i32.const 2000)))) (start $start) (func (export "go"))',
  growsAndCatches: `(memory 1) (func (export "go") (loop (try (do (drop (memory.grow (i32.const 100)))) (catch_all)) (br 0)))`,
  heavy: `(func (export "go") (local ${'i32 '.repeat(99)}) ${'(loop) '.repeat(1000)})`,
  startsLarge: '(memory 2000) (func (export "go"))',
  // Each call keeps 128 numbers of 8 bytes on the stack.
  deep: `(memory 1) (global $depth (export "depth") (mut i32) (i32.const 0))
    (func $go (export "go") (global.set $depth (i32.add (global.get $depth) (i32.const 1)))
      ${Array.from({ length: 128 }, (_, n) => `(i64.load (i32.const ${8 * n}))`).join(' ')} (call $go)
      ${'(i64.add) '.repeat(127)} (global.set $sum))
    (global $sum (mut i64) (i64.const 0))`,
  tabled: '(table 100000 funcref) (func (export "go"))',
  caller:
    '(import "env" "back" (func $back)) (func (export "go") (call $back)) (func (export "loop") (loop (call $back) (br 0)))',
  roomy: `(import "env" "back" (func $back)) (memory 1)
    (func (export "take") (param $mb i32) (call $back) (drop (memory.grow (i32.shl (local.get $mb) (i32.const 4)))))`,
});
const go = (module: string) => `wasm.${module}.instantiate().exports.go()`;
const take = (mb: number, back = '') => `wasm.roomy.instantiate({ env: { back() { ${back} } } }).exports.take(${mb})`;
const keep = (mb: number) =>
  `{ const w = wasm.roomy.instantiate({ env: { back() {} } }); w.exports.take(${mb}); (globalThis.kept ??= []).push(w) }`;

describe("The sandbox's guards on WebAssembly", () => {
  const start = useServers();
  const startHost = (cpuMs = 30_000) => start({ limits: { cpuMs, memoryBytes: 64 * MB } });

  for (const [what, script, reason] of [
    ['spins @long', go('spins'), 'computed for more'],
    ['spins in its start function @long', go('spinsAtStart'), 'computed for more'],
    [
      'spins over an import @long',
      'wasm.caller.instantiate({ env: { back() {} } }).exports.loop()',
      'computed for more',
    ],
    ['grows', go('grows'), MEMORY],
    ['grows in its start function', go('growsAtStart'), MEMORY],
    ['grows and catches the refusal', `for (;;) try { ${go('growsAndCatches')} } catch {}`, MEMORY],
    ['would take much memory to compile', go('heavy'), MEMORY],
    ['starts too large', go('startsLarge'), MEMORY],
    ['has large tables', `for (const all = []; ; ) all[all.push(wasm.tabled.instantiate()) - 1].exports.go()`, MEMORY],
    ['is instantiated without end', `for (;;) ${keep(0)}`, MEMORY],
    [
      'is compiled without end',
      `for (let n = 0; ; n++) new api.WasmModule('m', 'm' + n, 'AGFzbQEAAAA=').instantiate().exports`,
      MEMORY,
    ],
    ["takes the room that its aglet's objects need", `${keep(30)} new Uint8Array(30e6)`, MEMORY],
    ['grows into room that an import has just taken', take(30, 'globalThis.big = new Uint8Array(30e6)'), MEMORY],
  ] as const) {
    it(`stop a module that ${what}; its owner's others go on from their checkpoints, and strangers' undisturbed`, async () => {
      const [server, other] = [
        await startHost(reason === MEMORY ? undefined : 2000),
        await start({ domain: 'trusted' }),
      ];
      await server.trust(other);
      const stranger = await (await witness(other)).dispatch(server.url);
      const [aglet, sibling] = [await create(server), await create(server)];
      await play(sibling, 'this.w = wasm.grows.instantiate(); this.w.write(9, Uint8Array.of(1))');
      await play(sibling, 'this.w.write(9, Uint8Array.of(2))');
      await stranger.sendMessage('count');
      await expectFailure(play(aglet, script), 'MessageException', reason);
      expect([await play(sibling, 'return this.w.read(9, 1)[0]'), await stranger.sendMessage('count')]).to.eql([2, 2]);
      expect(failuresOf(server, stranger)).to.eql([]);
    });
  }

  it('give an error to one that recurses through its imports', async () => {
    const server = await startHost();
    const aglet = await create(server);
    const circle = 'const { go } = wasm.caller.instantiate({ env: { back: () => go() } }).exports; go()';
    await expectFailure(play(aglet, circle), 'MessageException', 'stack');
    expect(await aglet.sendMessage('count')).to.equal(1);
  });

  it('give an error to one that recurses, before it has used more than 24 MB of stack', async () => {
    const aglet = await create(await startHost());
    const script = `const { exports } = wasm.deep.instantiate();
      try { exports.go() } catch (error) { return [error.name, exports.depth.value] }`;
    const [error, kilobytes] = (await play(aglet, script)) as [string, number];
    expect(error).to.equal('RangeError');
    expect(kilobytes).to.be.within(4 * 1024, 24 * 1024);
  });

  it('leave that stack deep enough for the deepest JavaScript values, and outlast deeper source code', async () => {
    const aglet = await create(await startHost());
    for (const deep of ['JSON.parse("[".repeat(1e6))', 'const a = []; a[0] = a; a.flat(Infinity)'])
      expect(await play(aglet, `try { ${deep} } catch (error) { return error.message }`)).to.equal('stack overflow');
    await expectFailure(play(aglet, 'new Function("(".repeat(1e6))'), 'MessageException', 'stack');
    expect(await aglet.sendMessage('count')).to.equal(1);
  });

  it("count an owner's function types, which V8 never forgets, across its sandboxes", async () => {
    const aglet = await create(await startHost());
    const typeOf = (n: number) =>
      `(type (func (param ${[...n.toString(2)].map((bit) => `i${32 << Number(bit)}`).join(' ')})))`;
    const compile = async (round: number) => {
      const bytes = await assemble(Array.from({ length: 1000 }, (_, n) => typeOf(round * 1000 + n)).join(' '));
      const base64 = Buffer.from(bytes).toString('base64');
      return play(aglet, `new api.WasmModule('m', 'm${round}', '${base64}').instantiate().exports`);
    };
    for (const round of [0, 1, 2, 3, 4]) await compile(round);
    await expectFailure(play(aglet, go('startsLarge')), 'MessageException', MEMORY);
    await expectFailure(compile(5), 'MessageException', '5000 different function types');
    await compile(0);
  });

  it("let one use most of its owner's memory, again and again, if it keeps none", async () => {
    const aglet = await create(await startHost());
    const inCycle = 'const w = wasm.roomy.instantiate({ env: { back: () => w } }); w.exports.take(35)';
    await play(aglet, `for (let i = 0; i < 10; i++) { ${take(35)}; (() => { ${inCycle} })() }`);
    await play(aglet, `for (let i = 0; i < 200; i++) ${take(0)}`);
    expect(await aglet.sendMessage('count')).to.equal(1);
  });

  it("give back an aglet's memory when it ends, to its owner's other code", async () => {
    const server = await startHost();
    const aglet = await create(server);
    await play(
      aglet,
      'Basket.prototype.back = () => {}; const env = Object.assign(new Basket(), { aglet: this }); this.w = wasm.roomy.instantiate({ env }); this.w.exports.take(35)',
    );
    const other = await witness(server);
    await aglet.dispose();
    expect(await play(other, 'return new Uint8Array(30e6).length')).to.equal(30e6);
  });
});
